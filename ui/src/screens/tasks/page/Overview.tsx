import type { ReactElement } from "react";
import type { TaskDetail } from "../../../bindings";
import { Ago } from "../../../design/Ago";
import { Section } from "../../../design/Section";
import { shortCommit } from "../../../design/text/commit";
import { Verbatim } from "../../../design/Verbatim";
import { Action } from "../../../entities/session/Action";
import { useSession } from "../../../estate/sessions";
import { Delegate } from "../Delegate";
import { Checklist } from "./Checklist";
import { FrozenTask } from "./FrozenTask";
import { LiveOutput } from "./Output";
import { AttemptFacts, BlockerRecord, CorrectionRecord, Quote, RawReport, SessionTitle } from "./Records";
import type { CorrectionDraft } from "./useCorrection";

/** What the verdict rests on, whichever state the task is in. */
export function Overview({ detail, draft }: { detail: TaskDetail; draft?: CorrectionDraft }): ReactElement {
  const { task } = detail;
  const last = task.attempts.at(-1);
  const worker = useSession(detail.worker);
  const isOpen = last !== undefined && !last.ended_at;

  if (task.state === "READY") {
    const ended = isOpen ? task.attempts.at(-2) : last;
    return (
      <>
        <Delegate detail={detail} />
        <CorrectionRecord correction={ended?.correction ?? null} />
        <FrozenTask task={task} />
      </>
    );
  }
  if (!last) return <FrozenTask task={task} />;
  if (isOpen) {
    return (
      <>
        <Section title={`Attempt ${last.number}`} about={worker?.action && <Action session={worker} />}>
          <AttemptFacts attempt={last} />
        </Section>
        <Section title="What was asked for">
          <Quote text={task.spec.outcome} />
        </Section>
        <CorrectionRecord correction={task.attempts.at(-2)?.correction ?? null} />
      </>
    );
  }

  const { audit, report, blocker } = last;
  const isAuditing = task.runner !== null && task.state !== "ACCEPTED";
  const { integration } = task;
  // After a conflict the latest run is still the audit's, and would read as if the merge had passed.
  const failedMerged = integration?.state === "FAILED" && integration.failed_verifier;
  return (
    <>
      {isAuditing && (
        <Section title="The verifier, in a fresh checkout">
          <LiveOutput task={task} />
        </Section>
      )}
      {(integration?.state === "VERIFYING" || failedMerged) && (
        <Section title="The verifier, on the merged result">
          <LiveOutput task={task} />
        </Section>
      )}
      {task.waiver && (
        <Section title="Your waiver">
          <Quote text={task.waiver} />
        </Section>
      )}
      {task.state !== "STOPPED" && <BlockerRecord attempt={last} most={detail.max_attempts} />}
      <CorrectionRecord correction={last.correction} />
      {audit && report && !isAuditing ? (
        <div className="task-audit" data-stale={detail.is_stale || undefined}>
          <p className="task-claim">
            <span className="faint">
              {worker?.title === detail.title ? "Its worker" : <SessionTitle id={report.by} />} said
            </span>
            <q className="truncate">
              <Verbatim text={report.summary} />
            </q>
            <span className="faint">
              <code>{shortCommit(audit.commit)}</code> · audited <Ago at={audit.at} />
            </span>
          </p>
          <Checklist key={audit.at} task={task} attempt={last} audit={audit} draft={draft} />
        </div>
      ) : (
        (!blocker || task.state === "STOPPED") &&
        (report ? (
          <RawReport report={report} isAdopted={last?.is_adopted === true} />
        ) : (
          <FrozenTask task={task} />
        ))
      )}
    </>
  );
}
