import type { ReactElement } from "react";
import { useNavigation } from "../../navigation/place";
import { formAt, NEW_TASK, taskAt } from "../../navigation/tasks";
import { Board } from "./Board";
import { AdoptWork } from "./form/AdoptWork";
import { EditTask } from "./form/EditTask";
import { CopyTask, NewTask } from "./form/NewTask";
import { TaskPage } from "./page/TaskPage";

const FORMS = { edit: EditTask, copy: CopyTask, adopt: AdoptWork };

export function TasksScreen(): ReactElement {
  const { item } = useNavigation().place;
  const [form, task] = [formAt(item), taskAt(item)];
  if (form) {
    const Form = FORMS[form.purpose];
    return <Form key={item} project={form.project} id={form.id} />;
  }
  if (task) return <TaskPage key={item} {...task} />;
  return item === NEW_TASK.item ? <NewTask /> : <Board />;
}
