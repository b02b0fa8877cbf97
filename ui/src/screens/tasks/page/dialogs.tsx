import { type ReactElement, type ReactNode, useState } from "react";
import { type AuditCheck, commands, type Task } from "../../../bindings";
import { Button } from "../../../design/Button";
import { Failure } from "../../../design/Failure";
import { Modal } from "../../../design/Modal";
import { Prose } from "../../../design/Prose";
import { RefusalError, type Reply } from "../../../estate/refusal";
import { useCommand } from "../../../estate/useCommand";
import { useDraft } from "../../../text/useDraft";
import { CHECKS, isFault } from "./Checklist";
import { modelInWords } from "./FrozenTask";
import { Comments, Quote } from "./Records";
import type { CorrectionDraft } from "./useCorrection";

interface DialogProps {
  task: Task;
  onClose: () => void;
}

interface AskProps {
  title: string;
  about: string;
  /** Names the act, on its button. */
  confirm: string;
  danger?: boolean;
  disabledBecause?: string | false;
  command: () => Promise<Reply<unknown>>;
  onDone?: () => void;
  onClose: () => void;
  other?: ReactNode;
  children?: ReactNode;
}

function Ask({
  title,
  about,
  confirm,
  danger,
  disabledBecause,
  command,
  onDone,
  onClose,
  other,
  children,
}: AskProps): ReactElement {
  // What follows is part of the command, since the event that it causes can unmount this dialog first.
  const run = useCommand(async () => {
    const reply = await command();
    if (reply.status === "ok") {
      onClose();
      onDone?.();
    }
    return reply;
  });
  return (
    <Modal label={title} onClose={onClose}>
      <div className="task-dialog">
        <header>
          <h2>{title}</h2>
          <p className="faint">{about}</p>
        </header>
        {children}
        <Failure error={run.error} />
        <footer>
          {other}
          <span className="spacer" />
          <Button variant="quiet" onClick={onClose}>
            Not now
          </Button>
          <Button
            variant={danger ? "danger" : "primary"}
            disabledBecause={(run.isPending && "It is under way") || disabledBecause}
            onClick={() => run.mutate()}
          >
            {confirm}
          </Button>
        </footer>
      </div>
    </Modal>
  );
}

function Note({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange: (text: string) => void;
}): ReactElement {
  return (
    <label>
      <span className="section-title">{label}</span>
      <textarea className="field" rows={3} value={value} onChange={(event) => onChange(event.target.value)} />
    </label>
  );
}

const faultsOf = (task: Task): AuditCheck[] => task.attempts.at(-1)?.audit?.checks.filter(isFault) ?? [];

function Faults({ title, faults }: { title: string; faults: AuditCheck[] }): ReactElement | null {
  if (faults.length === 0) return null;
  return (
    <div>
      <h3 className="section-title">{title}</h3>
      <ul className="correction-items">
        {faults.map(({ name, found }) => (
          <li key={name}>
            <strong>{CHECKS[name].label}.</strong> <Prose text={found} />
          </li>
        ))}
      </ul>
    </div>
  );
}

export function CorrectionDialog({
  task,
  draft,
  onRecorded,
  onClose,
}: DialogProps & { draft: CorrectionDraft; onRecorded: () => void }): ReactElement {
  const { correction } = draft;
  const faults = faultsOf(task);
  const isEmpty = faults.length === 0 && correction.comments.length === 0 && !correction.note.trim();
  return (
    <Ask
      title={`Send ${task.id} back`}
      about="It goes to the same worker or, if that has closed, to a new one in the same checkout. Its next report is audited afresh."
      confirm="Send correction"
      disabledBecause={isEmpty && "The audit found no fault, so say what is to change"}
      command={() => commands.correctTask(task.project, task.id, correction)}
      onDone={() => {
        draft.clear();
        onRecorded();
      }}
      onClose={onClose}
    >
      <Faults title="What the audit found, sent with its evidence" faults={faults} />
      {correction.comments.length > 0 && (
        <div>
          <h3 className="section-title">Your comments on lines</h3>
          <Comments comments={correction.comments} />
        </div>
      )}
      <Note label="Note to the worker" value={draft.note} onChange={draft.setNote} />
    </Ask>
  );
}

export function WaiverDialog({ task, onClose }: DialogProps): ReactElement {
  const [waiver, setWaiver] = useDraft(`waiver:${task.project}:${task.id}:${task.attempts.length}`);
  return (
    <Ask
      title={`Accept ${task.id} against its audit?`}
      about="Your reason is kept with the task and in the ledger. Accepting can’t be taken back, but nothing is merged until you integrate."
      confirm="Accept with waiver"
      danger
      disabledBecause={!waiver.trim() && "Say why you accept it"}
      command={() => commands.acceptTask(task.project, task.id, waiver)}
      onDone={() => setWaiver("")}
      onClose={onClose}
    >
      <Faults title="What you would waive" faults={faultsOf(task)} />
      <Note label="Why you accept it all the same" value={waiver} onChange={setWaiver} />
    </Ask>
  );
}

/** `onFailure` is for a retry that was allowed and found no worker, by when this dialog has gone. */
export function RetryDialog({
  task,
  onFailure,
  onClose,
}: DialogProps & { onFailure: (error: Error) => void }): ReactElement {
  const [note, setNote] = useDraft(`retry:${task.project}:${task.id}:${task.attempts.length}`);
  const report = task.attempts.at(-1)?.report;
  const [chooses, setChooses] = useState(false);
  async function retry(): Promise<Reply<Task>> {
    const reply = await (chooses ? commands.retryTask : commands.sendTaskAgain)(task.project, task.id, note);
    if (reply.status === "error") onFailure(new RefusalError(reply.error));
    return reply;
  }
  return (
    <Ask
      title={`Retry ${task.id}`}
      about="The same worker gets it or, if that has closed, a new one in the same checkout. It is told why the last attempt ended."
      confirm={`Start attempt ${task.attempts.length + 1}`}
      command={retry}
      onDone={() => setNote("")}
      onClose={onClose}
      other={
        <label>
          <input type="checkbox" checked={chooses} onChange={() => setChooses(!chooses)} /> Let me choose the
          worker
        </label>
      }
    >
      {report && report.result !== "FINISHED" && <Quote text={report.summary} />}
      <Note label="Note to the worker" value={note} onChange={setNote} />
    </Ask>
  );
}

export function RaiseDialog({ task, onClose }: DialogProps): ReactElement {
  const [typed, setTyped] = useState({ model: "", effort: "", budget: "" });
  const [model, effort] = [typed.model.trim() || null, typed.effort.trim() || null];
  const digits = typed.budget.replace(/[\s,_]/g, "");
  const budget = digits ? Number(digits) : null;
  const labels = { model: "Model", effort: "Effort", budget: "Budget in tokens, over all attempts" };
  return (
    <Ask
      title={`Raise the model or budget of ${task.id}`}
      about={`Now: ${modelInWords(task.model)}. A raise holds for the next audit and the next worker that is launched. A running session keeps its model.`}
      confirm="Raise"
      disabledBecause={
        (!/^([1-9]\d{0,8})?$/.test(digits) && "The budget is a whole number, from 1 to 999,999,999") ||
        (!model && !effort && !budget && "Fill in what is to change")
      }
      command={() => commands.raiseTask(task.project, task.id, { model, effort, budget })}
      onClose={onClose}
    >
      {(["model", "effort", "budget"] as const).map((key) => (
        <label key={key}>
          <span className="section-title">{labels[key]}</span>
          <input
            className="field"
            placeholder="As it is"
            value={typed[key]}
            onChange={(event) => setTyped({ ...typed, [key]: event.target.value })}
          />
        </label>
      ))}
    </Ask>
  );
}

export function StopDialog({ task, onClose }: DialogProps): ReactElement {
  return (
    <Ask
      title={`Stop ${task.id}?`}
      about="A worker that has it is told to do no more, and its checkout is left as it is. A stopped task can’t be started again."
      confirm={`Stop ${task.id}`}
      danger
      command={() => commands.stopTask(task.project, task.id)}
      onClose={onClose}
    />
  );
}
