import type { ReactElement } from "react";
import type { Session } from "../../bindings";
import { Mark } from "./Mark";
import { STATUSES, statusLabel } from "./status";

export function StatusMark({ session }: { session: Session }): ReactElement {
  return <Mark look={{ ...STATUSES[session.status], label: statusLabel(session) }} title={session.status} />;
}
