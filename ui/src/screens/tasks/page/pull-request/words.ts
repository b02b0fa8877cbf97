import {
  CircleCheck,
  CircleHelp,
  CircleMinus,
  CircleX,
  GitMerge,
  GitPullRequest,
  GitPullRequestClosed,
  Hourglass,
  MessageSquare,
  TriangleAlert,
} from "lucide-react";
import type { CheckOutcome, PullRequestState, PullRequestView, RemarkKind, Task } from "../../../../bindings";
import type { Look } from "../../../../design/look";

export const STATES: Record<PullRequestState, Look> = {
  OPEN: { label: "Open", icon: GitPullRequest, tone: "accent" },
  MERGED: { label: "Merged", icon: GitMerge, tone: "good" },
  CLOSED: { label: "Closed", icon: GitPullRequestClosed, tone: "neutral" },
};

export const OUTCOMES: Record<CheckOutcome, Look> = {
  FAILED: { label: "Failed", icon: CircleX, tone: "danger" },
  RUNNING: { label: "Running", icon: Hourglass, tone: "neutral" },
  UNKNOWN: { label: "No result", icon: CircleHelp, tone: "neutral" },
  PASSED: { label: "Passed", icon: CircleCheck, tone: "good" },
  SKIPPED: { label: "Skipped", icon: CircleMinus, tone: "neutral" },
};

export const REMARKS: Record<RemarkKind, Look> = {
  APPROVAL: { label: "Approved", icon: CircleCheck, tone: "good" },
  CHANGES_REQUESTED: { label: "Asks for changes", icon: TriangleAlert, tone: "attention" },
  COMMENT: { label: "Comment", icon: MessageSquare, tone: "neutral" },
};

export const CONFLICTS: Look = { label: "Conflict", icon: TriangleAlert, tone: "attention" };

/** What the verdict above does not say of it. */
export function standingOf(task: Task, { state, holds, is_followed }: PullRequestView): string | undefined {
  const isDone = task.integration?.state === "DONE";
  if (task.state === "STOPPED" || isDone) {
    const isLeft = !is_followed && state !== "MERGED" && state !== "CLOSED";
    return isLeft ? "Watchbill no longer looks at it unasked. Close or merge it on GitHub." : undefined;
  }
  if (holds === null || holds === task.attempts.at(-1)?.report?.commit) return undefined;
  if (state === "MERGED") {
    return "It was merged without the correction. That can land as a new pull request, or you can stop the task.";
  }
  return state === "OPEN"
    ? "It holds the earlier work, until the correction is accepted and pushed."
    : undefined;
}

/** What stopping the task does to its pull request, if it has one. */
export function fateOf({ pull_request: pull }: Task): string {
  if (!pull || pull.state === "CLOSED") return "";
  if (pull.number === null)
    return `The branch ${pull.branch} may be on GitHub, with a pull request. Both are left as they are.`;
  return pull.state === "MERGED"
    ? `What pull request #${pull.number} merged stays merged.`
    : `Pull request #${pull.number} and its branch stay on GitHub, where it can still be merged or closed.`;
}
