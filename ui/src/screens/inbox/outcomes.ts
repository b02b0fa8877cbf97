import { Ban, Check, Eye, SquareTerminal, Timer, TimerOff, TrendingUp, Undo2 } from "lucide-react";
import type { ApprovalState } from "../../bindings";
import type { Wording } from "../../design/look";

export const GRANTED: Wording = {
  label: "Standing grant",
  meaning: "A standing grant let it through, so you were not asked. Grants are listed in Settings.",
  icon: Check,
  tone: "accent",
};

export const OUTCOMES: Record<ApprovalState, Wording> = {
  WAITING: {
    label: "Waiting",
    meaning: "The session is waiting for an answer.",
    icon: Timer,
    tone: "attention",
  },
  UNANSWERED: {
    label: "Unanswered: told no for now",
    meaning: "Nobody answered in time, so the command did not run. You can still decide.",
    icon: TimerOff,
    tone: "neutral",
  },
  APPROVED: {
    label: "Approved, not used yet",
    meaning: "The same command will be let through once, within the hour.",
    icon: Check,
    tone: "accent",
  },
  USED: { label: "Approved", meaning: "The command was let through.", icon: Check, tone: "good" },
  DENIED: { label: "Denied", meaning: "The command did not run.", icon: Ban, tone: "danger" },
  HANDED_OVER: {
    label: "Asked in the terminal",
    meaning: "The window was closed, so the session’s own prompt got the question.",
    icon: SquareTerminal,
    tone: "neutral",
  },
  WATCHED: {
    label: "Not stopped",
    meaning: "It was let through unasked, under Watch only.",
    icon: Eye,
    tone: "accent",
  },
  EXCUSED: {
    label: "Let through unasked",
    meaning: "Little was at stake, so you were not asked.",
    icon: Check,
    tone: "neutral",
  },
  EXPIRED: {
    label: "Approval expired",
    meaning: "It was approved, and not used in time.",
    icon: TimerOff,
    tone: "neutral",
  },
  OUTGROWN: {
    label: "Asked again",
    meaning: "By then it would have lost more than you approved, so it did not run.",
    icon: TrendingUp,
    tone: "neutral",
  },
  NOT_SAVED: {
    label: "Refused: not saved",
    meaning: "The work could not be saved first, so the command did not run.",
    icon: Ban,
    tone: "danger",
  },
  WITHDRAWN: {
    label: "Withdrawn",
    meaning: "The session stopped asking, or ended.",
    icon: Undo2,
    tone: "neutral",
  },
};
