import type { ReactElement } from "react";
import { Confirm } from "../../../../design/Confirm";
import { correctTask } from "../../../../estate/audits";
import { Comments } from "../Records";
import type { CorrectionDraft } from "../useCorrection";
import { Faults, faultsOf, Note, type TaskDialogProps } from "./parts";

export function CorrectionDialog({
  task,
  draft,
  onRecorded,
  onClose,
}: TaskDialogProps & { draft: CorrectionDraft; onRecorded: () => void }): ReactElement {
  const { correction } = draft;
  const faults = faultsOf(task);
  const failure = task.integration?.state === "FAILED" && task.integration.detail;
  const isEmpty =
    !failure && faults.length === 0 && correction.comments.length === 0 && !correction.note.trim();
  return (
    <Confirm
      decline="Not now"
      title={`Send ${task.id} back`}
      about="It goes to the same worker or, if that has closed, to a new one in the same checkout. Its next report is audited afresh."
      confirm="Send correction"
      disabledBecause={isEmpty && "The audit found no fault, so say what is to change"}
      command={() => correctTask(task.project, task.id, correction)}
      onDone={() => {
        draft.clear();
        onRecorded();
      }}
      onClose={onClose}
    >
      <Faults title="What the audit found, sent with its evidence" faults={faults} />
      {failure && <p>The worker is told why it was not integrated.</p>}
      {correction.comments.length > 0 && (
        <div>
          <h3 className="section-title">Your comments on lines</h3>
          <Comments comments={correction.comments} />
        </div>
      )}
      <Note label="Note to the worker" value={draft.note} onChange={draft.setNote} />
    </Confirm>
  );
}
