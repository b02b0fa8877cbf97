import type { ReactElement } from "react";
import { useInbox } from "../../estate/inbox";

export function InboxCount(): ReactElement | null {
  const count = useInbox().data?.open.length;
  if (!count) return null;
  return (
    <span className="inbox-count">
      {count}
      <span className="visually-hidden"> to decide</span>
    </span>
  );
}
