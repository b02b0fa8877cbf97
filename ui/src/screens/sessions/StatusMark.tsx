import type { ReactElement } from "react";
import type { Session } from "../../bindings";
import { Mark } from "../../design/Mark";
import { HistoryBadge } from "../../entities/session/HistoryBadge";
import { isUnread, type Reach, statusLabel, statusLook, UNREAD } from "../../entities/session/status";
import { stopOf } from "../../entities/session/stop";
import { StopMark } from "./quota/StopMark";

export function StatusMark({ session }: { session: Session & Reach }): ReactElement {
  if (session.is_history) return <HistoryBadge />;
  if (isUnread(session)) return <Mark look={UNREAD} title={session.status} />;
  const stop = stopOf(session);
  const isOnlyStopped = session.status !== "CLOSED" && session.status !== "BLOCKED";
  if (stop && isOnlyStopped) return <StopMark stop={stop} status={session.status} />;
  return <Mark look={{ ...statusLook(session), label: statusLabel(session) }} title={session.status} />;
}
