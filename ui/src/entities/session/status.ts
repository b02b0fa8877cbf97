import { Circle, CircleDot, CircleHelp, CircleSlash, TriangleAlert } from "lucide-react";
import type { Ending, Harness, Session, Status } from "../../bindings";
import type { Look } from "../../design/look";

/** Plain words for each status, the most pressing first. */
export const STATUSES: Record<Status, Look> = {
  BLOCKED: { label: "Needs you", icon: TriangleAlert, tone: "attention" },
  ACTIVE: { label: "Working", icon: CircleDot, tone: "good" },
  IDLE: { label: "Idle", icon: Circle, tone: "neutral" },
  UNKNOWN: { label: "Unknown", icon: CircleHelp, tone: "neutral" },
  CLOSED: { label: "Closed", icon: CircleSlash, tone: "neutral" },
};

export const HARNESS_NAMES: Record<Harness, string> = {
  claude: "Claude Code",
  codex: "Codex CLI",
  gemini: "Gemini CLI",
};

const ENDINGS: Record<Ending, string> = {
  ended: "Ended",
  cleared: "Cleared",
  killed: "Killed",
  disconnected: "Disconnected",
};

export function statusLabel({ status, ending }: Session): string {
  return status === "CLOSED" && ending ? ENDINGS[ending] : STATUSES[status].label;
}

/** Enough of a thread id to tell sessions apart. Codex's ids start with the time, so theirs is the end. */
export function shortThread({ harness, thread_id }: Session): string {
  return harness === "codex" ? thread_id.slice(-8) : thread_id.slice(0, 8);
}
