import type { ReactElement } from "react";
import type { Session } from "../../bindings";
import { Mark } from "../../design/Mark";
import { HistoryBadge } from "./HistoryBadge";
import { StopMark } from "./quota/StopMark";
import { stopOf } from "./quota/stop";
import { STATUSES, statusLabel } from "./status";

export function StatusMark({ session }: { session: Session }): ReactElement {
  if (session.is_history) return <HistoryBadge />;
  const stop = stopOf(session);
  const isOnlyStopped = session.status !== "CLOSED" && session.status !== "BLOCKED";
  if (stop && isOnlyStopped) return <StopMark stop={stop} status={session.status} />;
  return <Mark look={{ ...STATUSES[session.status], label: statusLabel(session) }} title={session.status} />;
}
