import type { ReactElement } from "react";
import type { Attempt, Correction, Party, Report } from "../../../bindings";
import { Ago } from "../../../design/Ago";
import { Fact, Facts } from "../../../design/Facts";
import { Prose } from "../../../design/Prose";
import { Section } from "../../../design/Section";
import { shortCommit } from "../../../design/text/commit";
import { shortCount } from "../../../design/text/tokens";
import { Verbatim } from "../../../design/Verbatim";
import { Path } from "../../../entities/Path";
import { useSession } from "../../../estate/sessions";
import { RESULTS } from "./verdict";

const PARTIES: Record<Party, string> = {
  owner: "You",
  receiver: "The receiver, or you",
  worker: "The worker",
  watchbill: "Watchbill",
};

export function Quote({ text }: { text: string }): ReactElement {
  return (
    <p className="quoted-text">
      <Verbatim text={text} />
    </p>
  );
}

export function SessionTitle({ id }: { id: string }): ReactElement {
  const session = useSession(id);
  return session ? <Verbatim text={session.title} /> : <code>{id}</code>;
}

export function RawReport({ report, isAdopted }: { report: Report; isAdopted: boolean }): ReactElement {
  const about = (
    <>
      {isAdopted ? "The work of" : "In the words of"} <SessionTitle id={report.by} />, <Ago at={report.at} />,
      at <code>{shortCommit(report.commit)}</code>
    </>
  );
  return (
    <Section title={isAdopted ? "You asked for this audit" : RESULTS[report.result]} about={about}>
      <Quote text={report.summary} />
      {report.evidence && (
        <Facts>
          <Fact label="Evidence">
            <Path path={report.evidence.path} />{" "}
            <span className="faint">
              {report.evidence.hash ? <code>{report.evidence.hash}</code> : "was not there"}
            </span>
          </Fact>
        </Facts>
      )}
    </Section>
  );
}

/** The stored cause is worded for the next worker, so a report or an audit that says it better stands in for it. */
export function BlockerRecord({ attempt, most }: { attempt: Attempt; most: number }): ReactElement | null {
  const { blocker, report, audit } = attempt;
  if (!blocker) return null;
  return (
    <Section title="What stands in the way">
      <Quote text={audit?.headline ?? report?.summary ?? blocker.cause} />
      <Facts>
        <Fact label="What to do">
          <Prose text={blocker.action} />
        </Fact>
        <Fact label="Who">{PARTIES[blocker.who]}</Fact>
        <Fact label="Attempt">
          <span title={`Fingerprint ${blocker.fingerprint}`}>
            {blocker.attempt} <span className="faint">(after {most}, only you can retry)</span>{" "}
            {blocker.repeats !== null && <strong>It failed just as attempt {blocker.repeats} did.</strong>}
          </span>
        </Fact>
        <Fact label="Resume in">
          <Path path={blocker.resume_at} />
        </Fact>
        <Fact label="Roll back">
          <Verbatim text={blocker.rollback} />
        </Fact>
      </Facts>
    </Section>
  );
}

export function Comments({ comments }: Pick<Correction, "comments">): ReactElement {
  return (
    <ul className="correction-items">
      {comments.map(({ path, line, is_removed, text }) => (
        <li key={`${path} ${line} ${is_removed}`}>
          <code className="faint">
            <Verbatim text={`${path}:${line}${is_removed ? " (removed)" : ""}`} />
          </code>{" "}
          <Verbatim text={text} />
        </li>
      ))}
    </ul>
  );
}

export function CorrectionRecord({ correction }: { correction: Correction | null }): ReactElement | null {
  if (!correction || (!correction.note && correction.comments.length === 0)) return null;
  return (
    <Section title="The correction">
      {correction.note && <Quote text={correction.note} />}
      {correction.comments.length > 0 && <Comments comments={correction.comments} />}
    </Section>
  );
}

export function AttemptFacts({ attempt }: { attempt: Attempt }): ReactElement {
  const { worker, receiver, usage, review } = attempt;
  return (
    <Facts>
      <Fact label="Worker">{worker ? <SessionTitle id={worker} /> : "Not started"}</Fact>
      <Fact label="Verdict to">{receiver ? <SessionTitle id={receiver} /> : "You"}</Fact>
      <Fact label="Checkout">
        <Path path={attempt.checkout} />{" "}
        <span className="faint">
          <Verbatim text={attempt.branch ? `on ${attempt.branch}, ` : ""} />
          from <code>{shortCommit(attempt.base)}</code>
        </span>
      </Fact>
      <Fact label="Began">
        <Ago at={attempt.began_at} />
      </Fact>
      {usage.release && (
        <Fact label="Spent">
          {usage.tokens === null ? "Unknown" : `${shortCount(usage.tokens)} tokens`}{" "}
          <span className="faint">
            <Verbatim text={usage.models.join(", ")} />
          </span>
        </Fact>
      )}
      {review && (
        <Fact label="Review">
          <Verbatim text={`${review.passed ? "Passed" : "Failed"} by ${review.by}. ${review.note ?? ""}`} />
        </Fact>
      )}
    </Facts>
  );
}
