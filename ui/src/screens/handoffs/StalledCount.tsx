import type { ReactElement } from "react";
import { useHandoffs } from "../../estate/handoffs";
import { isOver } from "./StateBadge";

/** A stalled rotation has no card in the Inbox, and nobody does its work until the owner acts. */
export function StalledCount(): ReactElement | null {
  const count = useHandoffs().data?.filter(({ problem, state }) => problem && !isOver(state)).length;
  if (!count) return null;
  return (
    <span className="inbox-count">
      {count}
      <span className="visually-hidden"> stalled</span>
    </span>
  );
}
