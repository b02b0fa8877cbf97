import type { ReactElement } from "react";
import type { Task } from "../../../../bindings";
import { Confirm } from "../../../../design/Confirm";
import { Verbatim } from "../../../../design/Verbatim";
import { sendPullRequestFeedback } from "../../../../estate/pullRequests";
import { Note, type TaskDialogProps } from "../dialogs/parts";
import type { Choice } from "./useChoice";

/** `onFailure` is for work that was sent back and found no worker, by when this dialog has gone. */
export function FeedbackDialog({
  task,
  choice: { chosen, feedback, setNote, clear },
  onFailure,
  onClose,
}: TaskDialogProps & { choice: Choice; onFailure: (error: Error) => void }): ReactElement {
  const send = (): Promise<Task> =>
    sendPullRequestFeedback(task.project, task.id, feedback).catch((error: Error) => {
      onFailure(error);
      throw error;
    });
  return (
    <Confirm
      decline="Not now"
      title={`Send ${task.id} back`}
      about="The worker gets what you ticked as other people’s words, and your note as yours. Nothing is pushed until you accept its next report."
      confirm="Send correction"
      disabledBecause={
        chosen.length === 0 && !feedback.note.trim() && "Tick a check or a comment, or write a note"
      }
      command={send}
      onDone={clear}
      onClose={onClose}
    >
      {chosen.length > 0 && (
        <ul className="correction-items">
          {chosen.map(({ key, name }) => (
            <li key={key}>
              <Verbatim text={name} />
            </li>
          ))}
        </ul>
      )}
      <Note label="Note to the worker" value={feedback.note} onChange={setNote} />
    </Confirm>
  );
}
