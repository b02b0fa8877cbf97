import {
  Ban,
  CircleDashed,
  CircleHelp,
  CircleX,
  GitMerge,
  History,
  Hourglass,
  LoaderCircle,
  MessageSquareReply,
  OctagonAlert,
  ShieldCheck,
} from "lucide-react";
import type { AuditVerdict, ReportResult, Task, TaskDetail } from "../../../bindings";
import { shortCommit } from "../../../design/text/commit";
import { plural } from "../../../design/text/plural";
import type { Verdict } from "./headline";
import { pullRequestVerdict, withPullRequest } from "./pull-request/verdict";

type Heading = Omit<Verdict, "text">;

const VERDICTS: Record<AuditVerdict, Heading> = {
  ELIGIBLE: { tone: "good", icon: ShieldCheck, title: "The report holds up" },
  OWNER_DECISION_REQUIRED: { tone: "attention", icon: CircleHelp, title: "This needs your decision" },
  CORRECTION_REQUIRED: { tone: "danger", icon: CircleX, title: "The work needs a correction" },
  STOP: { tone: "danger", icon: OctagonAlert, title: "The report can’t be relied on" },
};

export const RESULTS: Record<ReportResult, string> = {
  FINISHED: "The worker says it has finished",
  BLOCKED: "The worker is blocked",
  FAILED: "The worker could not do it",
  OWNER_DECISION_REQUIRED: "The worker has a question for you",
  INPUT_CHANGED: "The worker found a frozen input changed",
  LEASE_CONFLICT: "The worker met another writer",
};

const busy = (title: string, text: string): Verdict => ({ tone: "accent", icon: LoaderCircle, title, text });

export function verdictOf({ task, next, is_stale, on_target }: TaskDetail): Verdict {
  const last = task.attempts.at(-1);
  const text = `${next.text}.`;
  const waiting = (title: string): Verdict => ({ tone: "attention", icon: Hourglass, title, text });
  switch (task.state) {
    case "PENDING":
      return task.approved_at
        ? { tone: "neutral", icon: Hourglass, title: "Waiting for other tasks", text }
        : waiting("Waiting for your approval");
    case "READY":
      if (next.action === "prompt")
        return {
          ...waiting("Waiting for the worker’s next prompt"),
          text: "Type anything in its terminal, and the task goes with it.",
        };
      if (next.needs_owner) return waiting("No worker has got it");
      if (next.action === "wait") return busy("On its way to a worker", text);
      return { tone: "neutral", icon: CircleDashed, title: "Ready for a worker", text };
    case "SENT":
    case "CLAIMED":
    case "RUNNING":
      if (next.action !== "wait") return waiting("The worker has gone quiet");
      return task.state === "SENT"
        ? busy("Delivered to the worker", "It has yet to confirm the task.")
        : busy("The worker is on it", "When it reports, Watchbill checks the work for itself.");
    case "REPORTED":
    case "AUDITED":
      if (task.runner && last?.is_adopted) return busy("Checking the work", "The verdict follows here.");
      if (task.runner) {
        return busy("Checking the report", "The worker says it has finished. That is only a claim so far.");
      }
      if (task.state === "REPORTED" || !last?.audit) return waiting("Reported, and not checked yet");
      if (is_stale) {
        const changed = "The worker’s checkout, or the review, has changed since these checks were made.";
        return { tone: "attention", icon: History, title: "This audit is out of date", text: changed };
      }
      return { ...VERDICTS[last.audit.verdict], text: last.audit.headline };
    case "BLOCKED": {
      const title = last?.report ? RESULTS[last.report.result] : "The worker closed without a report";
      const advice = last?.report && last.blocker ? `${last.blocker.action}.` : text;
      return { tone: "attention", icon: OctagonAlert, title, text: advice };
    }
    case "CORRECTION_REQUIRED":
      return {
        tone: "attention",
        icon: MessageSquareReply,
        title: "Sent back for correction",
        text: next.action === "wait" ? text : "No worker has it yet. Retry starts the next attempt.",
      };
    case "ACCEPTED":
      return task.integration?.method === "pull_request" ? pullRequestVerdict(task) : integration(task);
    case "STOPPED":
      return withPullRequest(stopped(task, on_target), task, text);
  }
}

function stopped({ target }: Task, commits: string[] | null): Verdict {
  const heading: Heading = { tone: "neutral", icon: Ban, title: "Stopped" };
  const branch = target ?? "its target";
  if (commits === null) {
    return { ...heading, text: `Watchbill merged nothing, and can’t tell what of its work is on ${branch}.` };
  }
  if (commits.length === 0) return { ...heading, text: `None of its commits is on ${branch}.` };
  const named = commits.map((it) => `\`${shortCommit(it)}\``).join(", ");
  const text = `Watchbill merged nothing, but ${branch} has ${plural(commits.length, "commit")} of its worker’s: ${named}. Revert what you don’t want.`;
  return { ...heading, tone: "attention", text };
}

function integration(task: Task): Verdict {
  const { integration, target, waiver } = task;
  const branch = target ?? "the target branch";
  const title = `Integrating into ${branch}`;
  switch (integration?.state) {
    case undefined:
      return {
        tone: waiver ? "attention" : "good",
        icon: ShieldCheck,
        title: waiver ? "Accepted with a waiver" : "Accepted",
        text: `Integrating merges it in a scratch checkout and runs the verifier there. Only then does ${branch} move.`,
      };
    case "MERGING":
      return busy(title, integration.commit ? `Moving ${branch}.` : "Merging in a scratch checkout.");
    case "VERIFYING":
      return busy(title, "Running the verifier on the merged result.");
    case "WAITING":
      return busy(title, `Waiting: ${integration.detail}.`);
    case "PROPOSED":
      return pullRequestVerdict(task);
    case "FAILED":
      return { tone: "danger", icon: CircleX, title: "It was not integrated", text: integration.detail };
    case "DONE": {
      const at = integration.commit ? `, \`${shortCommit(integration.commit)}\`` : "";
      const text = `The verifier passed on the merged result${at}. ${integration.detail}`.trim();
      return { tone: "good", icon: GitMerge, title: `Integrated into ${branch}`, text };
    }
  }
}
