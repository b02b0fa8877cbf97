import { Bot, CircleX } from "lucide-react";
import { type ReactElement, type ReactNode, useContext, useState } from "react";
import { ChangeSet } from "../../../design/changes/ChangeSet";
import { Marked } from "../../../design/Marked";
import { Verbatim } from "../../../design/Verbatim";
import { Fold } from "./Fold";
import { Place } from "./Place";
import { ReadingContext } from "./reading";
import { type Call, tally } from "./runs";

/** Calls that follow each other. One alone has no line above it, and stays in view if it is open when the next comes. */
export function Run({ calls }: { calls: Call[] }): ReactElement {
  const { hit, isInTurn } = useContext(ReadingContext);
  const [isOpen, setOpen] = useState(calls.some(({ cursor }) => cursor === hit?.cursor));
  const isAlone = calls.length === 1;
  const failed = calls.filter(({ has_failed }) => has_failed).length;
  const running = isInTurn && !isOpen && calls.findLast(({ output }) => output === null);
  return (
    <div className="run" data-anchor={(!isOpen && !isAlone) || undefined}>
      {!isAlone && (
        <Fold isOpen={isOpen} onToggle={() => setOpen(!isOpen)}>
          <span>{tally(calls)}</span>
          {failed > 0 && <Failed>{failed} failed</Failed>}
          {running && (
            <code className="truncate">
              <Verbatim text={running.summary} />
            </code>
          )}
        </Fold>
      )}
      {(isOpen || isAlone) && (
        <div className={isAlone ? undefined : "nested"}>
          {calls.map((call) => (
            <CallRow key={call.cursor} call={call} onToggle={isAlone ? setOpen : undefined} />
          ))}
        </div>
      )}
    </div>
  );
}

interface CallRowProps {
  call: Call;
  onToggle?: (isOpen: boolean) => void;
  /** A subagent's conversation. */
  children?: ReactNode;
}

export function CallRow({ call, onToggle, children }: CallRowProps): ReactElement {
  const { cursor, summary, input, output, diff, has_failed, lane } = call;
  const { hit, isInTurn } = useContext(ReadingContext);
  const [isOpen, setOpen] = useState(cursor === hit?.cursor);
  // An edit that worked is answered with a line that only says so.
  const isOnlyReceipt = diff !== null && !has_failed && cursor !== hit?.cursor;
  function toggle(): void {
    setOpen(!isOpen);
    onToggle?.(!isOpen);
  }
  return (
    <Place cursor={cursor} kind="call">
      <Fold isOpen={isOpen} onToggle={toggle}>
        {lane !== null && <Bot role="img" aria-label="Subagent" />}
        <code className={isOpen ? undefined : "truncate"}>
          <Marked text={summary} />
        </code>
        {has_failed && <Failed>Failed</Failed>}
        {output === null && !has_failed && <span>{isInTurn ? "No result yet" : "No result"}</span>}
      </Fold>
      {isOpen && (
        <div className="call-body">
          {input && <Printed label="Input" text={input} />}
          {children}
          {diff && <ChangeSet diff={diff} />}
          {output && !isOnlyReceipt && <Printed label="Output" text={output} />}
          {output === "" && !diff && !children && <p className="faint">It printed nothing.</p>}
        </div>
      )}
    </Place>
  );
}

function Failed({ children }: { children: ReactNode }): ReactElement {
  return (
    <span className="call-failed">
      <CircleX aria-hidden />
      {children}
    </span>
  );
}

function Printed({ label, text }: { label: string; text: string }): ReactElement {
  return (
    <div>
      <p className="call-label">{label}</p>
      <pre className="well">
        <Marked text={text.replaceAll("\r\n", "\n").trimEnd()} />
      </pre>
    </div>
  );
}
