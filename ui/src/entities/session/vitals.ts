import {
  CircleCheck,
  CircleHelp,
  CircleX,
  Gauge,
  HeartPulse,
  History,
  Hourglass,
  OctagonAlert,
  Wrench,
} from "lucide-react";
import type { CheckState, GateState, Health, HealthMoment, Release, Session } from "../../bindings";
import type { Look } from "../../design/look";

export const HEALTHS: Record<Health, Look> = {
  HEALTHY: { label: "Healthy", icon: HeartPulse, tone: "neutral" },
  WARNING: { label: "Near its limit", icon: Gauge, tone: "attention" },
  ROTATE_REQUIRED: { label: "Past its limit", icon: OctagonAlert, tone: "danger" },
  UNKNOWN: { label: "Health unknown", icon: CircleHelp, tone: "neutral" },
  UNSUPPORTED: { label: "Not measurable", icon: CircleHelp, tone: "neutral" },
};

export const MOMENTS: Record<HealthMoment, string> = {
  START: "Judged as it started",
  AFTER_COMPACTION: "Judged after a compaction",
  MATERIAL_TRANSITION: "Judged at its latest step",
  BEFORE_CLOSEOUT: "Judged as it stopped",
};

export const GATES: Record<GateState, Look & { meaning: string }> = {
  GREEN: {
    label: "Checks pass",
    meaning: "They passed, and their files have not changed since.",
    icon: CircleCheck,
    tone: "good",
  },
  NOT_EARNED: {
    label: "Not earned",
    meaning: "A check failed, so it was sent back to mend it.",
    icon: Wrench,
    tone: "attention",
  },
  RED: { label: "Ended red", meaning: "Its turn ended on a failing check.", icon: CircleX, tone: "danger" },
  UNKNOWN: {
    label: "Checks unknown",
    meaning: "A check gave no clear answer. That is not a pass.",
    icon: CircleHelp,
    tone: "neutral",
  },
  RUNNING: { label: "Checking", meaning: "Its checks are still running.", icon: Hourglass, tone: "accent" },
  STALE: {
    label: "Checks stale",
    meaning: "Something has changed since they ran. They run again after its next turn of work.",
    icon: History,
    tone: "neutral",
  },
};

export const CHECKS: Record<CheckState, Look> = {
  PASS: { label: "Passed", icon: CircleCheck, tone: "good" },
  FAIL: { label: "Failed", icon: CircleX, tone: "danger" },
  UNKNOWN: { label: "Unknown", icon: CircleHelp, tone: "neutral" },
  RUNNING: { label: "Running", icon: Hourglass, tone: "accent" },
  STALE: { label: "Stale", icon: History, tone: "neutral" },
};

export const RELEASES: Record<Release, { label: string; meaning: string }> = {
  VERIFIED: { label: "nothing running", meaning: "All that it started has ended" },
  NOT_RELEASED: { label: "work still running", meaning: "Something that it started is still running" },
  UNKNOWN: { label: "may have work running", meaning: "Not known whether all that it started has ended" },
  UNSUPPORTED: { label: "may have work running", meaning: "Its harness does not say what is still running" },
};

export type Standing = Pick<Session, "status" | "health" | "gate" | "fence" | "quota">;

/** A session that has closed, or whose work a successor has, raises no alarm. */
function hasWork({ status, fence }: Standing): boolean {
  return status !== "CLOSED" && fence?.kind !== "ARCHIVED";
}

export function endedRed(session: Standing): boolean {
  return hasWork(session) && session.gate?.state === "RED";
}

export function pastLimit(session: Standing): boolean {
  return hasWork(session) && session.health === "ROTATE_REQUIRED";
}

export function nearLimit(session: Standing): boolean {
  return hasWork(session) && session.health === "WARNING";
}

export function inTrouble(session: Standing): boolean {
  return endedRed(session) || pastLimit(session);
}
