// Requests to let a session's call through.

import { Plug, SquareTerminal, TriangleAlert } from "lucide-react";
import type { ReactElement } from "react";
import type { Approval } from "../../../bindings";
import { Button } from "../../../design/Button";
import { CommandLine } from "../../../design/CommandLine";
import { Fact } from "../../../design/Facts";
import { Prose } from "../../../design/Prose";
import { Verbatim } from "../../../design/Verbatim";
import { JumpButton } from "../../../entities/opener/JumpButton";
import { useSessions } from "../../../estate/sessions";
import { useNavigation } from "../../../navigation/place";
import { Answer } from "../Answer";
import { OUTCOMES } from "../outcomes";
import { UndoPromise } from "../Undo";
import { WouldLose } from "../WouldLose";
import type { Kind } from "./kind";
import { CodeLine, Where, WhyStopped } from "./parts";
import "./calls.css";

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
  const session = useSessions().data?.find(({ id }) => id === approval.session);
  if (approval.waiter) return <Answer approval={approval} variant="plain" />;
  return (
    <div className="card-row">
      <span className="spacer faint">
        Answer it in the session’s terminal. It can’t be answered from here.
      </span>
      <Button
        onClick={() =>
          go({ screen: "Sessions", within: approval.project, session: approval.session ?? undefined })
        }
      >
        Show session
      </Button>
      {session && <JumpButton session={session} />}
    </div>
  );
}

/** A shell command that the gate stopped. */
export const COMMAND: Kind = {
  icon: TriangleAlert,
  from: "asked by",
  Line: ({ detail }) => <CodeLine text={detail} />,
  Subject: ({ detail }) => <CommandLine command={detail} />,
  Grounds: ({ rule, reason, folder, loss, state }) => (
    <>
      {state === "EXCUSED" ? (
        <Fact label="Why it passed">
          <Prose text={reason} />
        </Fact>
      ) : (
        <WhyStopped rule={rule} reason={reason} />
      )}
      <Where folder={folder} />
      {loss && (
        <Fact label={state === "EXCUSED" ? "At stake" : "Would lose"}>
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
};

/** A call to an MCP tool that the policy names. */
export const TOOL: Kind = {
  icon: Plug,
  from: "asked by",
  Line: ({ summary }) => <CodeLine text={summary} />,
  Subject: Call,
  Grounds: ({ rule, reason, folder }) => (
    <>
      <WhyStopped rule={rule} reason={reason} />
      <Where folder={folder} />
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
  Line: ({ summary }) => <CodeLine text={summary} />,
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
      <Where folder={folder} />
    </>
  ),
  undo: "Only for files in its checkout, by rewinding in the session’s Timeline.",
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
