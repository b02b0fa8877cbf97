import { Circle, CircleDot, CircleHelp, CircleSlash, MessageSquareDot, TriangleAlert } from "lucide-react";
import type { Ending, Session, Status } from "../../bindings";
import type { Look } from "../../design/look";
import type { TitledSession } from "../../estate/sessions";
import { notReachable } from "../host/reach";
import { stopOf } from "./stop";

/** Plain words for each status, the most pressing first. */
export const STATUSES: Record<Status, Look> = {
  BLOCKED: { label: "Needs you", icon: TriangleAlert, tone: "attention" },
  ACTIVE: { label: "Working", icon: CircleDot, tone: "good" },
  IDLE: { label: "Idle", icon: Circle, tone: "neutral" },
  UNKNOWN: { label: "Unknown", icon: CircleHelp, tone: "neutral" },
  CLOSED: { label: "Closed", icon: CircleSlash, tone: "neutral" },
};

export const UNREAD: Look = { label: "Done, unread", icon: MessageSquareDot, tone: "accent" };

export type Reach = Pick<TitledSession, "unreachable_since">;
export type Readable = Pick<Session, "status" | "fence" | "quota"> & Reach & { is_unread?: boolean };

/** It has finished, and the owner has not read how. One that a limit stopped, or that has a successor, is not done. */
export function isUnread(session: Readable): boolean {
  const { status, fence, is_unread = false } = session;
  if (session.unreachable_since) return false;
  return (
    is_unread && (status === "IDLE" || status === "CLOSED") && fence?.kind !== "ARCHIVED" && !stopOf(session)
  );
}

const ENDINGS: Record<Ending, string> = {
  ended: "Ended",
  cleared: "Cleared",
  killed: "Killed",
  disconnected: "Disconnected",
  dismissed: "Dismissed",
};

export function statusLabel({ status, ending, unreachable_since }: Session & Reach): string {
  if (unreachable_since) return notReachable(unreachable_since).label;
  return status === "CLOSED" && ending ? ENDINGS[ending] : STATUSES[status].label;
}

/** How a session's status is drawn. */
export function statusLook({ status, unreachable_since }: Pick<Session, "status"> & Reach): Look {
  return unreachable_since ? notReachable(unreachable_since) : STATUSES[status];
}

/** Enough of a thread id to tell sessions apart. A version 7 UUID starts with the time, so its end is used. */
export function shortThread({ thread_id }: Session): string {
  return thread_id[14] === "7" ? thread_id.slice(-8) : thread_id.slice(0, 8);
}

/** For choosing among sessions, which the owner may know by either title. */
export function fullName({ title, plain_title }: TitledSession): string {
  return title === plain_title ? title : `${title} · ${plain_title}`;
}
