import {
  ArrowRightLeft,
  Check,
  FileDiff,
  GitFork,
  ListChecks,
  Lock,
  type LucideIcon,
  MessageCircleQuestion,
  MessageSquare,
  PenLine,
  Sparkles,
  Timer,
  TriangleAlert,
} from "lucide-react";
import type { ReactElement } from "react";
import type { Approval, ApprovalKind, ApprovalState } from "../../bindings";
import { CommandLine } from "../../design/CommandLine";
import { Diff } from "../../design/Diff";
import { Fact } from "../../design/Facts";
import { Path } from "../../design/Path";
import { Prose } from "../../design/Prose";
import { Verbatim } from "../../design/Verbatim";
import { AdviceAnswer } from "./AdviceAnswer";
import { Answer } from "./Answer";
import { CollisionAnswer } from "./CollisionAnswer";
import { GRANTED, OUTCOMES, type Wording } from "./outcomes";
import { ProposedTask } from "./ProposedTask";
import { Choices, QuestionAnswer } from "./QuestionAnswer";
import { Recipient } from "./Recipient";
import { RotationAnswer } from "./RotationAnswer";
import { PROMPT, TOOL } from "./toolKinds";
import { UndoPromise } from "./Undo";
import { WouldLose } from "./WouldLose";

type Part = (approval: Approval) => ReactElement;

/** All that differs between kinds of request, on the card and in the history. */
export interface Kind {
  icon: LucideIcon;
  /** Comes before the asker's name. */
  from: string;
  /** Its row in the history. */
  Line: Part;
  /** Exactly what is decided. */
  Subject: Part;
  Grounds: Part;
  undo: string | Part;
  Buttons: (props: { approval: Approval }) => ReactElement;
  /** Stands in for any buttons above the last row once it is settled, so that the card keeps its height. */
  Settled?: Part;
  /** Where the usual words for a state would be wrong. */
  outcomes?: Partial<Record<ApprovalState, Wording>>;
}

const NOT_TRUSTED: Wording = {
  label: "Not trusted yet",
  meaning: "The last trusted policy holds until you decide.",
  icon: Timer,
  tone: "attention",
};

const OFFERED: Wording = {
  tone: "attention",
  icon: PenLine,
  label: "Handoff drafted",
  meaning: "Nothing starts until you approve.",
};
const REFUSED: Wording = {
  tone: "attention",
  icon: Lock,
  label: "Write refused",
  meaning: "A checkout has one writer at a time.",
};

const PROPOSED: Wording = {
  tone: "attention",
  icon: ListChecks,
  label: "Task proposed",
  meaning: "None of its commands runs until you approve.",
};

const ASKED: Wording = {
  tone: "attention",
  icon: MessageCircleQuestion,
  label: "Not answered yet",
  meaning: "The session hears your answer at its next step.",
};

const HELD: Wording = {
  tone: "attention",
  icon: Lock,
  label: "Held for you",
  meaning: "The policy has you approve each message between sessions.",
};

const Said: Part = ({ detail }) => (
  <p className="card-said">
    <Verbatim text={detail} />
  </p>
);

const SummaryLine: Part = ({ summary }) => (
  <span className="truncate">
    <Verbatim text={summary} />
  </span>
);

const Summary: Part = ({ summary }) => (
  <p className="card-summary">
    <Verbatim text={summary} />.
  </p>
);

export const KINDS: Record<ApprovalKind, Kind> = {
  command: {
    icon: TriangleAlert,
    from: "asked by",
    Line: ({ detail }) => (
      <code className="truncate">
        <Verbatim text={detail} />
      </code>
    ),
    Subject: ({ detail }) => <CommandLine command={detail} />,
    Grounds: ({ rule, reason, folder, loss }) => (
      <>
        <Fact label="Why it stopped">
          <span title={rule ?? undefined}>
            <Prose text={reason} />
          </span>
        </Fact>
        <Fact label="Where">
          <Path path={folder} />
        </Fact>
        {loss && (
          <Fact label="Would lose">
            <WouldLose loss={loss} />
          </Fact>
        )}
      </>
    ),
    undo: UndoPromise,
    Buttons: ({ approval }) => (
      <Answer
        approval={approval}
        variant="danger"
        lateHint="Tells the session, and lets the same command through once, within the hour"
      />
    ),
  },
  tool: TOOL,
  prompt: PROMPT,
  advice: {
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
  },
  policy: {
    icon: FileDiff,
    from: "in",
    Line: SummaryLine,
    Subject: ({ folder, detail }) => <Diff path={`${folder}/.watchbill/policy.toml`} diff={detail} />,
    Grounds: ({ reason }) => (
      <Fact label="Why it asks">
        <Prose text={reason} />
      </Fact>
    ),
    undo: "Change the policy again in Settings. What its checks have run by then stays done.",
    Buttons: ({ approval }) => <Answer approval={approval} variant="plain" />,
    outcomes: {
      WAITING: NOT_TRUSTED,
      UNANSWERED: NOT_TRUSTED,
      USED: { label: "Trusted", meaning: "This content took effect.", icon: Check, tone: "good" },
      DENIED: {
        ...OUTCOMES.DENIED,
        meaning: "The last trusted policy still held. The file was left as it was.",
      },
      WITHDRAWN: { ...OUTCOMES.WITHDRAWN, meaning: "The file changed again, or was trusted another way." },
    },
  },
  rotation: {
    icon: ArrowRightLeft,
    from: "for",
    Line: SummaryLine,
    Subject: Summary,
    Grounds: ({ reason, folder }) => (
      <>
        <Fact label="Why">
          <Verbatim text={reason} />
        </Fact>
        <Fact label="Where">
          <Path path={folder} />
        </Fact>
      </>
    ),
    undo: "You can cancel until the successor acknowledges the handoff.",
    Buttons: RotationAnswer,
    outcomes: {
      WAITING: OFFERED,
      UNANSWERED: OFFERED,
      USED: { ...OUTCOMES.USED, meaning: "The Handoffs screen shows how the rotation went." },
      DENIED: {
        ...OUTCOMES.DENIED,
        label: "Not now",
        meaning: "Nothing was started. The draft was kept.",
        tone: "neutral",
      },
      WITHDRAWN: { ...OUTCOMES.WITHDRAWN, meaning: "The handoff was cancelled." },
    },
  },
  lease: {
    icon: GitFork,
    from: "is",
    Line: SummaryLine,
    Subject: Summary,
    Grounds: ({ reason, detail, folder }) => (
      <>
        <Fact label="Why it stopped">
          <Verbatim text={reason} />
        </Fact>
        {detail && (
          <Fact label="It tried to write">
            <Verbatim text={detail} />
          </Fact>
        )}
        <Fact label="Where">
          <Path path={folder} />
        </Fact>
      </>
    ),
    undo: "Settings can remove a worktree, and end sharing.",
    Buttons: CollisionAnswer,
    outcomes: {
      WAITING: REFUSED,
      UNANSWERED: REFUSED,
      USED: { ...OUTCOMES.USED, label: "Settled", meaning: "The session was told to try its write again." },
      DENIED: {
        ...OUTCOMES.DENIED,
        label: "Dismissed",
        meaning: "The checkout kept its one writer.",
        tone: "neutral",
      },
      WITHDRAWN: { ...OUTCOMES.WITHDRAWN, meaning: "The session got its turn to write, or closed." },
    },
  },
  task: {
    icon: ListChecks,
    from: "proposed by",
    Line: SummaryLine,
    Subject: (approval) => <ProposedTask approval={approval} />,
    Grounds: ({ reason, folder }) => (
      <>
        <Fact label="Why it asks">
          <Prose text={reason} />
        </Fact>
        <Fact label="Where">
          <Path path={folder} />
        </Fact>
      </>
    ),
    undo: "You can stop the task on the Tasks screen, until you accept its work.",
    Buttons: ({ approval }) => <Answer approval={approval} variant="plain" />,
    outcomes: {
      WAITING: PROPOSED,
      UNANSWERED: PROPOSED,
      USED: { ...OUTCOMES.USED, meaning: "The task was frozen. The Tasks screen shows how it went." },
      DENIED: { ...OUTCOMES.DENIED, meaning: "The task was stopped, and none of its commands ran." },
      WITHDRAWN: { ...OUTCOMES.WITHDRAWN, meaning: "The task was stopped before you decided." },
    },
  },
  question: {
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
  },
  message: {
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
    Buttons: ({ approval }) => <Answer approval={approval} variant="plain" />,
    outcomes: {
      WAITING: HELD,
      UNANSWERED: HELD,
      USED: { ...OUTCOMES.USED, meaning: "It was queued for the recipient’s next step." },
      DENIED: { ...OUTCOMES.DENIED, meaning: "It was not delivered." },
      WITHDRAWN: { ...OUTCOMES.WITHDRAWN, meaning: "A session closed before you decided." },
    },
  },
};

export function outcomeOf({ kind, state, by_grant }: Approval): Wording {
  if (by_grant && state === "USED") return GRANTED;
  return KINDS[kind].outcomes?.[state] ?? OUTCOMES[state];
}
