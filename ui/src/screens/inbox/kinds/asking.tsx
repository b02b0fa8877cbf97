// An agent's own question or plan.

import { ListChecks, MessageCircleQuestion } from "lucide-react";
import type { Approval } from "../../../bindings";
import { Asked } from "../../../entities/asking/Asked";
import { Asking } from "../../../entities/asking/Asking";
import { OUTCOMES } from "../outcomes";
import type { Kind } from "./kind";
import { SummaryLine } from "./parts";

const SHARED = {
  from: "from",
  Line: SummaryLine,
  // While it is open, it is drawn with its answer.
  Subject: (approval: Approval) => (approval.state === "WAITING" ? null : <Asked {...approval} />),
  Grounds: () => null,
  Buttons: Asking,
};

const WITHDRAWN = {
  ...OUTCOMES.WITHDRAWN,
  label: "Gone",
  meaning: "It was answered or closed in its terminal.",
};

export const AGENT_QUESTION: Kind = {
  ...SHARED,
  icon: MessageCircleQuestion,
  outcomes: {
    APPROVED: { ...OUTCOMES.APPROVED, label: "Answered", meaning: "Your answer is on its way." },
    USED: { ...OUTCOMES.USED, label: "Answered", meaning: "The session got your answer." },
    DENIED: { ...OUTCOMES.DENIED, label: "Declined", meaning: "You gave no answer." },
    WITHDRAWN,
  },
};

export const AGENT_PLAN: Kind = {
  ...SHARED,
  icon: ListChecks,
  outcomes: {
    APPROVED: { ...OUTCOMES.APPROVED, label: "Approved", meaning: "Your yes is on its way." },
    USED: { ...OUTCOMES.USED, meaning: "The session got your yes." },
    DENIED: {
      ...OUTCOMES.DENIED,
      label: "Sent back",
      tone: "neutral",
      meaning: "You sent it back for more planning.",
    },
    WITHDRAWN,
  },
};
