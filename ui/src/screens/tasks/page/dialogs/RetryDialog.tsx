import type { ReactElement } from "react";
import type { Task } from "../../../../bindings";
import { Confirm } from "../../../../design/Confirm";
import { useDraft, useDraftChoice } from "../../../../design/text/useDraft";
import { retryTask, sendTaskAgain } from "../../../../estate/delegation";
import { Quote } from "../Records";
import { Note, type TaskDialogProps } from "./parts";

/** `onFailure` is for a retry that was allowed and found no worker, by when this dialog has gone. */
export function RetryDialog({
  task,
  onFailure,
  onClose,
}: TaskDialogProps & { onFailure: (error: Error) => void }): ReactElement {
  const name = `retry:${task.project}:${task.id}:${task.attempts.length}`;
  const [note, setNote] = useDraft(name);
  const report = task.attempts.at(-1)?.report;
  const [chooses, setChooses, forgetChoice] = useDraftChoice(`${name}:chooses`, false);
  const retry = (): Promise<Task> =>
    (chooses ? retryTask : sendTaskAgain)(task.project, task.id, note).catch((error: Error) => {
      onFailure(error);
      throw error;
    });
  return (
    <Confirm
      decline="Not now"
      title={`Retry ${task.id}`}
      about="The same worker gets it or, if that has closed, a new one in the same checkout. It is told why the last attempt ended."
      confirm={`Start attempt ${task.attempts.length + 1}`}
      command={retry}
      onDone={() => {
        setNote("");
        forgetChoice();
      }}
      onClose={onClose}
      option={
        <label>
          <input type="checkbox" checked={chooses} onChange={() => setChooses(!chooses)} /> Let me choose the
          worker
        </label>
      }
    >
      {report && report.result !== "FINISHED" && <Quote text={report.summary} />}
      <Note label="Note to the worker" value={note} onChange={setNote} />
    </Confirm>
  );
}
