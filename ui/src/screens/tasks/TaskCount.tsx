import type { ReactElement } from "react";
import { useCheckedTasks } from "../../estate/tasks";

export function TaskCount(): ReactElement | null {
  const count = useCheckedTasks({ looks: false }).data?.filter(({ next }) => next.needs_owner).length;
  if (!count) return null;
  return (
    <span className="inbox-count">
      {count}
      <span className="visually-hidden"> waiting for you</span>
    </span>
  );
}
