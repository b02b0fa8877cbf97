import type { ReactElement } from "react";
import { useAttention } from "../../estate/inbox";
import { useCheckedTasks } from "../../estate/tasks";

export function InboxCount(): ReactElement | null {
  const attention = useAttention().data;
  // Only a look at its checkout shows that an audit is stale, and the estate's count takes none.
  const stale = useCheckedTasks({ looks: false }).data?.filter(
    (task) =>
      "is_stale" in task &&
      task.next.needs_owner &&
      !attention?.tasks.some((it) => it.project === task.project && it.id === task.id),
  );
  const count = attention && attention.count + (stale?.length ?? 0);
  if (!count) return null;
  return (
    <span className="inbox-count">
      {count}
      <span className="visually-hidden"> waiting for you</span>
    </span>
  );
}
