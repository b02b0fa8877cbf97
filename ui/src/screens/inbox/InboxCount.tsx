import type { ReactElement } from "react";
import { useAttention } from "../../estate/inbox";

export function InboxCount(): ReactElement | null {
  const count = useAttention().data?.count;
  if (!count) return null;
  return (
    <span className="inbox-count">
      {count}
      <span className="visually-hidden"> waiting for you</span>
    </span>
  );
}
