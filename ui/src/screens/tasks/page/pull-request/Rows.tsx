import type { ReactElement, ReactNode } from "react";
import type { PullRequestLook, PullRequestView, Task } from "../../../../bindings";
import { Ago } from "../../../../design/Ago";
import { Badge } from "../../../../design/Badge";
import type { Look } from "../../../../design/look";
import { Mark } from "../../../../design/Mark";
import { shortCommit } from "../../../../design/text/commit";
import { Verbatim } from "../../../../design/Verbatim";
import { type Choice, CONFLICT } from "./useChoice";
import { CONFLICTS, OUTCOMES, REMARKS } from "./words";

interface RowsProps {
  task: Task;
  view: PullRequestView;
  look: PullRequestLook;
  /** Absent while nothing can be sent. */
  choice?: Choice;
}

/** All that GitHub says is drawn as plain text: no Markdown, no link and no image. */
export function Rows({ task, view, look, choice }: RowsProps): ReactElement {
  const failed = look.checks.filter(({ outcome }) => outcome === "FAILED");
  const others = (["RUNNING", "UNKNOWN", "PASSED", "SKIPPED"] as const)
    .map((outcome) => ({ outcome, checks: look.checks.filter((check) => check.outcome === outcome) }))
    .filter(({ checks }) => checks.length > 0);
  const tick = (key: string, name: string): ReactNode =>
    choice && (
      <input
        type="checkbox"
        aria-label={`Send ${name}`}
        checked={choice.has(key)}
        onChange={() => choice.toggle(key)}
      />
    );
  const sent = (key: string): ReactNode => view.sent.includes(key) && <Badge>Sent back</Badge>;
  return (
    <ul className="panel pull-request" data-choosing={choice ? "" : undefined}>
      {look.has_conflict && (
        <Row
          tick={tick(CONFLICT, "the conflict")}
          mark={CONFLICTS}
          name={`With ${task.target}, as it is on GitHub`}
        />
      )}
      {failed.map(({ key, name, summary, log }) => (
        <Row key={key} tick={tick(key, name)} mark={OUTCOMES.FAILED} name={name} aside={sent(key)}>
          {summary && <Said text={summary} />}
          {log && (
            <div className="command-output">
              {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it. */}
              <section tabIndex={0} aria-label={`The end of the log of ${name}`}>
                <pre>
                  <Verbatim text={log} />
                </pre>
              </section>
            </div>
          )}
        </Row>
      ))}
      {others.map(({ outcome, checks }) => (
        <Row key={outcome} mark={OUTCOMES[outcome]} name={checks.map(({ name }) => name).join(", ")} />
      ))}
      {look.checks.length === 0 && (
        <li className="faint">
          <p>
            No check has been seen on <code>{shortCommit(look.head)}</code>.
          </p>
        </li>
      )}
      {look.remarks.map(({ key, kind, author, place, is_resolved, text, at }) => (
        <Row
          key={key}
          tick={tick(key, `what ${author} wrote${place ? ` on ${place}` : ""}`)}
          mark={REMARKS[kind]}
          name={place ? `${author}, on ${place}` : author}
          aside={
            <>
              {is_resolved && <Badge>Resolved</Badge>}
              {sent(key)}
              <span className="faint">
                <Ago at={at} />
              </span>
            </>
          }
        >
          {text && <Said text={text} />}
        </Row>
      ))}
      {look.has_more && (
        <li className="faint">
          <p>There is more on GitHub than is shown here.</p>
        </li>
      )}
    </ul>
  );
}

function Said({ text }: { text: string }): ReactElement {
  return (
    <p className="pull-request-said">
      <Verbatim text={text} />
    </p>
  );
}

interface RowProps {
  tick?: ReactNode;
  mark: Look;
  name: string;
  aside?: ReactNode;
  children?: ReactNode;
}

function Row({ tick, mark, name, aside, children }: RowProps): ReactElement {
  return (
    <li>
      {tick}
      <div className="pull-request-head">
        <Mark look={mark} />
        <span className="spacer">
          <Verbatim text={name} />
        </span>
        {aside}
      </div>
      {children}
    </li>
  );
}
