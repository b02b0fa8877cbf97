import { Plug, SquareTerminal } from "lucide-react";
import type { ReactElement } from "react";
import type { Approval } from "../../bindings";
import { Button } from "../../design/Button";
import { CommandLine } from "../../design/CommandLine";
import { Fact } from "../../design/Facts";
import { Path } from "../../design/Path";
import { Prose } from "../../design/Prose";
import { Verbatim } from "../../design/Verbatim";
import { useNavigation } from "../../shell/place";
import { Answer } from "./Answer";
import type { Kind } from "./kinds";
import { OUTCOMES } from "./outcomes";
import "./toolKinds.css";

function Line({ summary }: Approval): ReactElement {
  return (
    <code className="truncate">
      <Verbatim text={summary} />
    </code>
  );
}

function Call({ summary, detail }: Approval): ReactElement {
  return (
    <div className="tool-call">
      <strong>
        <Verbatim text={summary} />
      </strong>
      {detail && (
        <pre>
          <Verbatim text={detail} />
        </pre>
      )}
    </div>
  );
}

function PromptAnswer({ approval }: { approval: Approval }): ReactElement {
  const { go } = useNavigation();
  if (approval.waiter) return <Answer approval={approval} variant="plain" />;
  return (
    <div className="card-row">
      <span className="spacer faint">
        Answer it in the session’s terminal. It can’t be answered from here.
      </span>
      <Button
        onClick={() => go({ screen: "Sessions", project: null, session: approval.session ?? undefined })}
      >
        Show session
      </Button>
    </div>
  );
}

/** A call to an MCP tool that the policy names. */
export const TOOL: Kind = {
  icon: Plug,
  from: "asked by",
  Line,
  Subject: Call,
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
  undo: "None. Watchbill can’t see what this tool changes.",
  Buttons: ({ approval }) => (
    <Answer
      approval={approval}
      variant="danger"
      lateHint="Tells the session, and lets the same call through once, within the hour"
    />
  ),
  outcomes: {
    UNANSWERED: { ...OUTCOMES.UNANSWERED, meaning: "Nobody answered in time. You can still decide." },
    APPROVED: { ...OUTCOMES.APPROVED, meaning: "The same call will be let through once, within the hour." },
    USED: { ...OUTCOMES.USED, meaning: "The call was let through." },
    DENIED: { ...OUTCOMES.DENIED, meaning: "The tool was not called." },
  },
};

/** A harness's own permission prompt. */
export const PROMPT: Kind = {
  icon: SquareTerminal,
  from: "asked by",
  Line,
  Subject: (approval) =>
    approval.act === "command" ? <CommandLine command={approval.detail} /> : <Call {...approval} />,
  Grounds: ({ reason, folder }) => (
    <>
      <Fact label="Why it stopped">The agent’s own permission settings ask about this.</Fact>
      {reason && (
        <Fact label="Run with">
          <code className="tool-options">
            <Verbatim text={reason} />
          </code>
        </Fact>
      )}
      <Fact label="Where">
        <Path path={folder} />
      </Fact>
    </>
  ),
  undo: "None. Watchbill saves nothing before this runs.",
  Buttons: PromptAnswer,
  outcomes: {
    WAITING: {
      ...OUTCOMES.WAITING,
      icon: SquareTerminal,
      label: "Permission prompt",
      meaning: "A prompt stays here only until it is answered in its terminal.",
    },
    APPROVED: { ...OUTCOMES.USED, meaning: "Your yes is on its way to the prompt." },
    USED: { ...OUTCOMES.USED, meaning: "The prompt got your yes." },
    DENIED: { ...OUTCOMES.DENIED, meaning: "The prompt got your no." },
    WITHDRAWN: {
      ...OUTCOMES.WITHDRAWN,
      label: "Gone",
      meaning: "It was answered or closed in its terminal.",
    },
  },
};
