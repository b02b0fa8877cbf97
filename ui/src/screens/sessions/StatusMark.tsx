import type { ReactElement } from "react";
import type { Session } from "../../bindings";
import { STATUSES, statusLabel } from "./status";

export function StatusMark({ session }: { session: Session }): ReactElement {
  const { icon: Icon, tone } = STATUSES[session.status];
  return (
    <span className="status-mark" data-tone={tone} title={session.status}>
      <Icon aria-hidden />
      {statusLabel(session)}
    </span>
  );
}
