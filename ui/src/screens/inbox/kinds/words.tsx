// Requests that carry a session's words: to the owner, to another session, or to a model.

import { Lock, MessageCircleQuestion, MessageSquare, Sparkles } from "lucide-react";
import type { ReactElement } from "react";
import type { Approval } from "../../../bindings";
import { Fact } from "../../../design/Facts";
import type { Wording } from "../../../design/look";
import { Verbatim } from "../../../design/Verbatim";
import { AdviceAnswer } from "../AdviceAnswer";
import { OUTCOMES } from "../outcomes";
import { Choices, QuestionAnswer } from "../QuestionAnswer";
import { Recipient } from "../Recipient";
import type { Kind } from "./kind";
import { PlainAnswer, SummaryLine } from "./parts";

function Said({ detail }: Approval): ReactElement {
  return (
    <p className="well">
      <Verbatim text={detail} />
    </p>
  );
}

const ASKED: Wording = {
  tone: "attention",
  icon: MessageCircleQuestion,
  label: "Not answered yet",
  meaning: "The session hears your answer at its next step.",
};

export const QUESTION: Kind = {
  icon: MessageCircleQuestion,
  from: "from",
  Line: SummaryLine,
  Subject: Said,
  Grounds: ({ reason }) => (
    <Fact label="Why it asks">
      <Verbatim text={reason} />
    </Fact>
  ),
  undo: "An answer can’t be taken back. You can follow it with a message.",
  Buttons: QuestionAnswer,
  Settled: ({ choices }) => <Choices choices={choices} disabledBecause="This question is settled" />,
  outcomes: {
    WAITING: ASKED,
    UNANSWERED: ASKED,
    USED: {
      ...OUTCOMES.USED,
      label: "Answered",
      meaning: "The session’s messages show whether your answer has reached it.",
    },
    DENIED: { ...OUTCOMES.DENIED, label: "Declined", meaning: "You gave no answer.", tone: "neutral" },
  },
};

const HELD: Wording = {
  tone: "attention",
  icon: Lock,
  label: "Held for you",
  meaning: "The policy has you approve each message between sessions.",
};

export const MESSAGE: Kind = {
  icon: MessageSquare,
  from: "from",
  Line: SummaryLine,
  Subject: Said,
  Grounds: (approval) => (
    <>
      <Fact label="To">
        <Recipient approval={approval} />
      </Fact>
      <Fact label="Its reason">
        <Verbatim text={approval.reason} />
      </Fact>
    </>
  ),
  undo: "None, once it is delivered.",
  Buttons: PlainAnswer,
  outcomes: {
    WAITING: HELD,
    UNANSWERED: HELD,
    USED: { ...OUTCOMES.USED, meaning: "It was queued for the recipient’s next step." },
    DENIED: { ...OUTCOMES.DENIED, meaning: "It was not delivered." },
    WITHDRAWN: { ...OUTCOMES.WITHDRAWN, meaning: "A session closed before you decided." },
  },
};

export const ADVICE: Kind = {
  icon: Sparkles,
  from: "asked by",
  Line: SummaryLine,
  Subject: ({ detail }) => (
    <p className="quoted-text">
      <Verbatim text={detail} />
    </p>
  ),
  Grounds: ({ reason }) => (
    <Fact label="What is sent">
      <Verbatim text={reason} />
    </Fact>
  ),
  undo: "None for what is sent or spent. Settings can revoke a session’s grant.",
  Buttons: AdviceAnswer,
  outcomes: {
    USED: { ...OUTCOMES.USED, label: "Allowed", meaning: "You allowed the cost of this question." },
    DENIED: { ...OUTCOMES.DENIED, label: "Declined", meaning: "Nothing was sent.", tone: "neutral" },
    WITHDRAWN: {
      ...OUTCOMES.WITHDRAWN,
      meaning: "Nothing was sent. The wait ended, or the snapshot or the model changed.",
    },
  },
};
