import type { ReactElement } from "react";
import { useTasks } from "../../estate/boardQueries";
import { needsOwner } from "./actions";

export function TaskCount(): ReactElement | null {
  const count = useTasks().data?.filter(needsOwner).length;
  if (!count) return null;
  return (
    <span className="inbox-count">
      {count}
      <span className="visually-hidden"> waiting for you</span>
    </span>
  );
}
