// Requests about who does what, and under which policy.

import { ArrowRightLeft, Check, FileDiff, GitFork, ListChecks, Lock, PenLine, Timer } from "lucide-react";
import type { ReactElement } from "react";
import type { Approval } from "../../../bindings";
import { Fact } from "../../../design/Facts";
import type { Wording } from "../../../design/look";
import { Prose } from "../../../design/Prose";
import { Verbatim } from "../../../design/Verbatim";
import { Diff } from "../../../entities/Diff";
import { useSession } from "../../../estate/sessions";
import { CollisionAnswer } from "../CollisionAnswer";
import { useAsker } from "../names";
import { OUTCOMES } from "../outcomes";
import { ProposedTask } from "../ProposedTask";
import { RotationAnswer } from "../RotationAnswer";
import type { Kind } from "./kind";
import { PlainAnswer, SummaryLine, Where } from "./parts";

function Summary({ summary }: Approval): ReactElement {
  return (
    <p className="card-summary">
      <Verbatim text={summary} />.
    </p>
  );
}

const NOT_TRUSTED: Wording = {
  label: "Not trusted yet",
  meaning: "The last trusted policy holds until you decide.",
  icon: Timer,
  tone: "attention",
};

export const POLICY: Kind = {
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
  Buttons: PlainAnswer,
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
};

const OFFERED: Wording = {
  tone: "attention",
  icon: PenLine,
  label: "Handoff drafted",
  meaning: "Nothing starts until you approve.",
};

export const ROTATION: Kind = {
  icon: ArrowRightLeft,
  from: "for",
  Line: SummaryLine,
  Subject: Summary,
  Grounds: ({ reason, folder }) => (
    <>
      <Fact label="Why">
        <Verbatim text={reason} />
      </Fact>
      <Where folder={folder} />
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
};

const REFUSED: Wording = {
  tone: "attention",
  icon: Lock,
  label: "Write refused",
  meaning: "It is told to go on once the other writer is done.",
};

function Writers(approval: Approval): ReactElement {
  const asker = useAsker(approval);
  const holder = useSession(approval.subject)?.title ?? "another session";
  return (
    <p className="card-summary">
      <strong>
        <Verbatim text={asker} />
      </strong>{" "}
      and{" "}
      <strong>
        <Verbatim text={holder} />
      </strong>{" "}
      both want to write.
    </p>
  );
}

export const LEASE: Kind = {
  icon: GitFork,
  from: "is",
  Line: SummaryLine,
  Subject: Writers,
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
      <Where folder={folder} />
    </>
  ),
  undo: "A restore point is made before any file moves. Settings can remove a worktree.",
  Buttons: CollisionAnswer,
  outcomes: {
    WAITING: REFUSED,
    UNANSWERED: REFUSED,
    USED: {
      ...OUTCOMES.USED,
      label: "Settled",
      meaning: "It was given a worktree, and word of that was queued for it.",
    },
    DENIED: {
      ...OUTCOMES.DENIED,
      label: "Dismissed",
      meaning: "It was left to wait for the other writer.",
      tone: "neutral",
    },
    WITHDRAWN: { ...OUTCOMES.WITHDRAWN, meaning: "The other writer was done, or this session closed." },
  },
};

const PROPOSED: Wording = {
  tone: "attention",
  icon: ListChecks,
  label: "Task proposed",
  meaning: "None of its commands runs until you approve.",
};

export const TASK: Kind = {
  icon: ListChecks,
  from: "proposed by",
  Line: SummaryLine,
  Subject: (approval) => <ProposedTask approval={approval} />,
  Grounds: ({ reason, folder }) => (
    <>
      <Fact label="Why it asks">
        <Prose text={reason} />
      </Fact>
      <Where folder={folder} />
    </>
  ),
  undo: "You can stop the task on the Tasks screen, until you accept its work.",
  Buttons: PlainAnswer,
  outcomes: {
    WAITING: PROPOSED,
    UNANSWERED: PROPOSED,
    USED: { ...OUTCOMES.USED, meaning: "The Tasks screen shows how it went." },
    DENIED: { ...OUTCOMES.DENIED, meaning: "The task was stopped, and none of its commands ran." },
    WITHDRAWN: { ...OUTCOMES.WITHDRAWN, meaning: "A task on it was edited or stopped before you decided." },
  },
};
