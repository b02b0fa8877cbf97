import type { ReactElement } from "react";
import { Confirm } from "../../../../design/Confirm";
import { stopTask } from "../../../../estate/delegation";
import { useQueue } from "../../../../estate/queue";
import { fateOf } from "../pull-request/words";
import type { TaskDialogProps } from "./parts";

export function StopDialog({ task, onClose }: TaskDialogProps): ReactElement {
  const fate = fateOf(task);
  const places = useQueue(task.project).data?.places ?? [];
  const dependants = places.filter(({ waits_for }) => waits_for.includes(task.id)).map(({ id }) => id);
  return (
    <Confirm
      decline="Not now"
      title={`Stop ${task.id}?`}
      about="A worker that has it is told to do no more, and its checkout and commits are left as they are. A stopped task can’t be started again, but it can be copied."
      confirm={`Stop ${task.id}`}
      danger
      command={() => stopTask(task.project, task.id)}
      onClose={onClose}
    >
      {dependants.length > 0 && (
        <p>These wait for it, and you would have to edit or stop them: {dependants.join(", ")}.</p>
      )}
      {fate && <p>{fate}</p>}
    </Confirm>
  );
}
