import type { ReactElement } from "react";
import { useNavigation } from "../../navigation/place";
import { NEW_TASK, taskAt } from "../../navigation/tasks";
import { Board } from "./Board";
import { NewTask } from "./form/NewTask";
import { TaskPage } from "./page/TaskPage";

export function TasksScreen(): ReactElement {
  const { item } = useNavigation().place;
  const task = taskAt(item);
  if (task) return <TaskPage key={item} {...task} />;
  return item === NEW_TASK.item ? <NewTask /> : <Board />;
}
