import { ChevronRight } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Attempt, Task } from "../../../bindings";
import { Ago } from "../../../design/Ago";
import { Badge } from "../../../design/Badge";
import { Prose } from "../../../design/Prose";
import { TASK_STATES, VERDICTS } from "../../../entities/task/states";
import { Checklist } from "./Checklist";
import { AttemptFacts, CorrectionRecord, RawReport } from "./Records";
import { RESULTS } from "./verdict";

/** Newest first. */
export function Attempts({ task }: { task: Task }): ReactElement {
  if (task.attempts.length === 0)
    return <p className="faint">An attempt begins when you delegate the task.</p>;
  return (
    <ol className="panel attempts">
      {[...task.attempts].reverse().map((attempt) => (
        <Row key={attempt.number} task={task} attempt={attempt} />
      ))}
    </ol>
  );
}

function Row({ task, attempt }: { task: Task; attempt: Attempt }): ReactElement {
  const [open, setOpen] = useState(task.attempts.length === 1);
  const { audit, report, ended_at } = attempt;
  const isLast = attempt.number === task.attempts.length;
  // A verdict's words ask for something, so they are only for an audit that still awaits its answer.
  const answered = isLast && task.state !== "READY" ? task.state : "CORRECTION_REQUIRED";
  const verdict = audit && (answered === "AUDITED" ? VERDICTS[audit.verdict] : TASK_STATES[answered]);
  const reported = report && (attempt.is_adopted ? "Not audited yet" : RESULTS[report.result]);
  const unaudited = reported ? reported : ended_at ? "Ended without a report" : "Under way";
  return (
    <li>
      <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight aria-hidden />
        <strong>Attempt {attempt.number}</strong>
        <Badge tone={verdict?.tone} icon={verdict?.icon}>
          {verdict?.label ?? unaudited}
        </Badge>
        <span className="truncate spacer faint">{audit && <Prose text={audit.headline} />}</span>
        <span className="faint">
          <Ago at={ended_at ?? attempt.began_at} />
        </span>
      </button>
      {open && (
        <div className="task-stack">
          <AttemptFacts attempt={attempt} />
          {report && <RawReport report={report} isAdopted={attempt.is_adopted === true} />}
          <CorrectionRecord correction={attempt.correction} />
          {audit && <Checklist task={task} attempt={attempt} audit={audit} />}
        </div>
      )}
    </li>
  );
}
