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
  GitPullRequest,
  Hourglass,
  OctagonX,
  RotateCw,
  Send,
  ShieldCheck,
  TriangleAlert,
  Undo2,
} from "lucide-react";
import type { AuditVerdict, CheckStatus, TaskState, TaskSummary } from "../../bindings";
import type { Look } from "../../design/look";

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

const QUEUED: Look = { label: "Not delivered yet", icon: Hourglass, tone: "neutral" };
const STARTING: Look = { label: "Starting", icon: Hourglass, tone: "accent" };
const LANDING: Look = { label: "Being integrated", icon: GitMerge, tone: "accent" };
const UNLANDED: Look = { label: "Not integrated", icon: TriangleAlert, tone: "attention" };
const PROPOSED: Look = { label: "In a pull request", icon: GitPullRequest, tone: "accent" };
const HELD_UP: Look = { label: "Pull request needs you", icon: GitPullRequest, tone: "attention" };
const STALE: Look = { label: "Audit is stale", icon: RotateCw, tone: "attention" };
const INTEGRATED: Look = { label: "Integrated", icon: GitMerge, tone: "good" };

export function isStale({ state, next }: TaskSummary): boolean {
  return state === "AUDITED" && next.action === "audit";
}

/** The one mark that says most about where a task stands. */
export function lookOf(task: TaskSummary): Look {
  const { state, standing, verdict, is_integrated, next } = task;
  if (is_integrated) return INTEGRATED;
  if (isStale(task)) return STALE;
  if (state === "AUDITED" && verdict) return VERDICTS[verdict];
  if (state === "READY" && standing === "RUNNING") return next.who === "watchbill" ? STARTING : QUEUED;
  if (state === "ACCEPTED" && next.who === "watchbill") return LANDING;
  if (next.action === "answer") return HELD_UP;
  if (state === "ACCEPTED" && next.action === "wait") return PROPOSED;
  if (state === "ACCEPTED" && next.action === "integrate") return UNLANDED;
  return TASK_STATES[state];
}
