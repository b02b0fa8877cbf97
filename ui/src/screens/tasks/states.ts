import {
  Ban,
  Circle,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CircleHelp,
  CircleMinus,
  CircleSlash,
  CircleX,
  GitMerge,
  Hourglass,
  OctagonX,
  Send,
  ShieldCheck,
  TriangleAlert,
  Undo2,
} from "lucide-react";
import type { AuditVerdict, CheckStatus, Delivery, TaskState, TaskSummary } from "../../bindings";
import type { Look } from "../sessions/vitals";

export const TASK_STATES: Record<TaskState, Look> = {
  PENDING: { label: "Waiting", icon: CircleDashed, tone: "neutral" },
  READY: { label: "Ready", icon: Circle, tone: "neutral" },
  SENT: { label: "Delivered", icon: Send, tone: "accent" },
  CLAIMED: { label: "Claimed", icon: CircleDot, tone: "accent" },
  RUNNING: { label: "Being worked on", icon: CircleDot, tone: "accent" },
  // Only a claim so far, so never green.
  REPORTED: { label: "Reported, unchecked", icon: Hourglass, tone: "neutral" },
  BLOCKED: { label: "Blocked", icon: Ban, tone: "danger" },
  AUDITED: { label: "Audited", icon: ShieldCheck, tone: "neutral" },
  CORRECTION_REQUIRED: { label: "Sent back", icon: Undo2, tone: "attention" },
  ACCEPTED: { label: "Accepted", icon: CircleCheck, tone: "good" },
  STOPPED: { label: "Stopped", icon: CircleSlash, tone: "neutral" },
};

export const VERDICTS: Record<AuditVerdict, Look> = {
  STOP: { label: "Audit stopped", icon: OctagonX, tone: "danger" },
  CORRECTION_REQUIRED: { label: "Needs correction", icon: CircleX, tone: "danger" },
  OWNER_DECISION_REQUIRED: { label: "Needs your decision", icon: TriangleAlert, tone: "attention" },
  ELIGIBLE: { label: "Ready to accept", icon: ShieldCheck, tone: "good" },
};

export const CHECK_STATUSES: Record<CheckStatus, Look> = {
  PASS: { label: "Passed", icon: CircleCheck, tone: "good" },
  FAIL: { label: "Failed", icon: CircleX, tone: "danger" },
  UNKNOWN: { label: "Unknown", icon: CircleHelp, tone: "neutral" },
  UNSUPPORTED: { label: "Can’t be checked", icon: CircleMinus, tone: "neutral" },
};

export const DELIVERIES: Record<Delivery, Look> = {
  QUEUED: { label: "Not delivered yet", icon: Hourglass, tone: "neutral" },
  DELIVERED: { label: "Delivered", icon: Send, tone: "accent" },
  ACKNOWLEDGED: { label: "Read back", icon: CircleCheck, tone: "good" },
  UNDELIVERABLE: { label: "Never delivered", icon: CircleX, tone: "danger" },
};

const INTEGRATED: Look = { label: "Integrated", icon: GitMerge, tone: "good" };

/** The one mark that says most about where a task stands. */
export function lookOf({ state, standing, verdict, is_integrated }: TaskSummary): Look {
  if (is_integrated) return INTEGRATED;
  if (state === "AUDITED" && verdict) return VERDICTS[verdict];
  if (state === "READY" && standing === "RUNNING") return DELIVERIES.QUEUED;
  return TASK_STATES[state];
}
