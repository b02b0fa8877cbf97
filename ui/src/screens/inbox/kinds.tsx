import { Check, FileDiff, type LucideIcon, Timer, TriangleAlert } from "lucide-react";
import type { ReactElement } from "react";
import type { Approval, ApprovalKind, ApprovalState } from "../../bindings";
import { CommandLine } from "../../design/CommandLine";
import { Diff } from "../../design/Diff";
import { Fact } from "../../design/Facts";
import { Path } from "../../design/Path";
import { Prose } from "../../design/Prose";
import { Verbatim } from "../../design/Verbatim";
import { OUTCOMES, type Wording } from "./outcomes";

type Part = (approval: Approval) => ReactElement;

/** All that differs between kinds of request, on the card and in the history. */
interface Kind {
  icon: LucideIcon;
  /** Comes before the asker's name. */
  from: string;
  /** Its row in the history. */
  Line: Part;
  /** Exactly what is decided. */
  Subject: Part;
  Grounds: Part;
  undo: string;
  approve: { variant: "danger" | "plain"; lateHint?: string };
  /** Where the usual words for a state would be wrong. */
  outcomes?: Partial<Record<ApprovalState, Wording>>;
}

const NOT_TRUSTED: Wording = {
  label: "Not trusted yet",
  meaning: "The last trusted policy holds until you decide.",
  icon: Timer,
  tone: "attention",
};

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
    Grounds: ({ rule, reason, folder }) => (
      <>
        <Fact label="Why it stopped">
          <span title={rule ?? undefined}>
            <Prose text={reason} />
          </span>
        </Fact>
        <Fact label="Where">
          <Path path={folder} />
        </Fact>
      </>
    ),
    undo: "None. Watchbill saves nothing before this runs.",
    approve: {
      variant: "danger",
      lateHint: "Tells the session, and lets the same command through once, within the hour",
    },
  },
  policy: {
    icon: FileDiff,
    from: "in",
    Line: ({ summary }) => (
      <span className="truncate">
        <Verbatim text={summary} />
      </span>
    ),
    Subject: ({ folder, detail }) => <Diff path={`${folder}/.watchbill/policy.toml`} diff={detail} />,
    Grounds: ({ reason }) => (
      <Fact label="Why it asks">
        <Prose text={reason} />
      </Fact>
    ),
    undo: "Change the policy again in Settings. What its checks have run by then stays done.",
    approve: { variant: "plain" },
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
};

export function outcomeOf({ kind, state }: Approval): Wording {
  return KINDS[kind].outcomes?.[state] ?? OUTCOMES[state];
}
