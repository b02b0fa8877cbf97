import { CircleHelp, FlaskConical, Lightbulb, type LucideIcon, Search, Signpost } from "lucide-react";
import type { RecordKind, RecordState } from "../../../bindings";
import type { Tone } from "../../../design/tone";

export const RECORD_KINDS: Record<
  RecordKind,
  { label: string; heading: string; prompt: string; icon: LucideIcon }
> = {
  open: {
    label: "Question",
    heading: "Open questions",
    prompt: "What has nobody answered yet?",
    icon: CircleHelp,
  },
  decision: { label: "Decision", heading: "Decisions", prompt: "What was decided, and why?", icon: Signpost },
  learning: {
    label: "Learning",
    heading: "Learnings",
    prompt: "What should no session have to learn again?",
    icon: Lightbulb,
  },
  finding: { label: "Finding", heading: "Findings", prompt: "What was found to be so?", icon: Search },
  test: {
    label: "Test",
    heading: "Tests",
    prompt: "What was tried, and what came of it?",
    icon: FlaskConical,
  },
};

export const RECORD_KIND_NAMES = Object.keys(RECORD_KINDS) as RecordKind[];

export const RECORD_STATES: Record<RecordState, { label: string; tone: Tone; isCurrent: boolean }> = {
  proposed: { label: "Proposed", tone: "attention", isCurrent: true },
  standing: { label: "Standing", tone: "neutral", isCurrent: true },
  superseded: { label: "Superseded", tone: "neutral", isCurrent: false },
  refuted: { label: "Refuted", tone: "danger", isCurrent: false },
  closed: { label: "Closed", tone: "neutral", isCurrent: false },
};
