import {
  Ban,
  CircleCheck,
  CircleX,
  FileDiff,
  FileX,
  GitCommitHorizontal,
  Hourglass,
  MessageCircleQuestion,
} from "lucide-react";
import type { AwayGroup, AwayOutcome, AwaySubject } from "../../bindings";
import type { Look } from "../../design/look";
import type { Move } from "../../navigation/place";
import { placeOf } from "../../navigation/tasks";

export const OUTCOMES: Record<AwayOutcome, Look> = {
  failed: { label: "Failed", icon: CircleX, tone: "danger" },
  lost: { label: "Lost", icon: FileX, tone: "danger" },
  asked: { label: "Asked", icon: MessageCircleQuestion, tone: "attention" },
  stalled: { label: "Stalled", icon: Hourglass, tone: "attention" },
  denied: { label: "Denied", icon: Ban, tone: "attention" },
  finished: { label: "Finished", icon: CircleCheck, tone: "good" },
  committed: { label: "Committed", icon: GitCommitHorizontal, tone: "neutral" },
  changed: { label: "Changed", icon: FileDiff, tone: "neutral" },
};

/** What a line stands for, where the outcome's own word does not say. */
const COUNTED: Partial<Record<AwayOutcome, [one: string, many: string]>> = {
  lost: ["loss", "losses"],
  asked: ["question", "questions"],
  committed: ["commit", "commits"],
  changed: ["session changed files", "sessions changed files"],
};

export function tally({ outcome, lines, has_more }: AwayGroup): string {
  return `${lines.length}${has_more ? "+" : ""} ${COUNTED[outcome]?.[lines.length === 1 ? 0 : 1] ?? outcome}`;
}

export function placeFor(outcome: AwayOutcome, { kind, project, id }: AwaySubject): Move {
  switch (kind) {
    case "session":
      return {
        screen: "Sessions",
        within: project,
        session: id,
        intent: outcome === "committed" || outcome === "changed" ? ["tab Changes"] : null,
      };
    case "task":
      return placeOf({ project, id });
    case "handoff":
      return { screen: "Handoffs", within: project, item: id };
    case "request":
      return { screen: "Inbox", intent: [`card ${id}`] };
    case "project":
      return { screen: "Settings", within: project, item: "projects", intent: [`timeline ${project}`] };
  }
}
