import type { ReactElement } from "react";
import { Confirm } from "../../../../design/Confirm";
import { useDraft } from "../../../../design/text/useDraft";
import { acceptTask } from "../../../../estate/audits";
import { Faults, faultsOf, Note, type TaskDialogProps } from "./parts";

export function WaiverDialog({ task, onClose }: TaskDialogProps): ReactElement {
  const [waiver, setWaiver] = useDraft(`waiver:${task.project}:${task.id}:${task.attempts.length}`);
  return (
    <Confirm
      decline="Not now"
      title={`Accept ${task.id} against its audit?`}
      about="Your reason is kept with the task and in the ledger. Nothing is merged until you integrate, or a queue that you have allowed to does."
      confirm="Accept with waiver"
      danger
      disabledBecause={!waiver.trim() && "Say why you accept it"}
      command={() => acceptTask(task.project, task.id, waiver)}
      onDone={() => setWaiver("")}
      onClose={onClose}
    >
      <Faults title="What you would waive" faults={faultsOf(task)} />
      <Note label="Why you accept it all the same" value={waiver} onChange={setWaiver} />
    </Confirm>
  );
}
