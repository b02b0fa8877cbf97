import type { ReactElement } from "react";
import type { TaskDraft, TaskState } from "../../../bindings";
import { Button } from "../../../design/Button";
import { Unread } from "../../../design/Unread";
import { useTasks } from "../../../estate/tasks";
import { useCommand } from "../../../estate/useCommand";
import { editTask, useEditPreview, useTaskDraft } from "../../../estate/writing";
import { useNavigation } from "../../../navigation/place";
import { placeOf } from "../../../navigation/tasks";
import { typedOf } from "./fields";
import { FormPage, TaskForm, Terms } from "./TaskForm";
import { useTaskForm } from "./useTaskForm";

interface EditTaskProps {
  project: string;
  id: string;
}

const TOLD = "Its worker will be told, and its work is kept.";
const AUDITED = "The work is kept, and audited again. To have it changed, request a correction.";
const CONSEQUENCES: Partial<Record<TaskState, string>> = {
  SENT: TOLD,
  CLAIMED: TOLD,
  RUNNING: TOLD,
  REPORTED: AUDITED,
  AUDITED,
  ACCEPTED: "The work is kept. It is audited again, and has to be accepted again.",
};

export function EditTask({ project, id }: EditTaskProps): ReactElement {
  const { data, error } = useTaskDraft(project, id);
  return (
    <FormPage title={`Edit ${id}`} back={{ label: `Back to ${id}`, to: placeOf({ project, id }) }}>
      {data ? <Form project={project} id={id} stored={data} /> : <Unread error={error} />}
    </FormPage>
  );
}

function Form({ project, id, stored }: EditTaskProps & { stored: TaskDraft }): ReactElement {
  const { go } = useNavigation();
  const form = useTaskForm(project, `task-edit:${project}:${id}`, typedOf(stored));
  const task = useTasks().data?.find((it) => it.project === project && it.id === id);
  const preview = useEditPreview(project, id, form.gap ? null : form.draft);
  const save = useCommand(() => editTask(project, id, form.draft).then(form.forget));
  const leave = (): void => go(placeOf({ project, id }));
  const consequence =
    task?.next.action === "approve"
      ? "It will still wait for your approval, in the Inbox."
      : ((task && CONSEQUENCES[task.state]) ?? "Its next worker gets it in these words.");
  return (
    <TaskForm
      form={{
        ...form,
        change: (name, value) => {
          save.reset();
          form.change(name, value);
        },
      }}
      error={save.error ?? preview.error}
      aside={<Terms spec={form.gap || preview.error ? undefined : preview.data?.spec} />}
      consequence={consequence}
    >
      <Button
        onClick={() => {
          form.forget();
          leave();
        }}
      >
        Discard changes
      </Button>
      <Button
        variant="primary"
        disabledBecause={form.gap || (save.isPending && "It is being saved")}
        onClick={() => save.mutate(undefined, { onSuccess: leave })}
      >
        Save task
      </Button>
    </TaskForm>
  );
}
