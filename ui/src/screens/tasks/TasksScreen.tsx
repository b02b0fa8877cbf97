import type { ReactElement } from "react";
import { useNavigation } from "../../shell/place";
import { Board } from "./Board";
import { NewTask } from "./form/NewTask";
import { NEW_TASK, taskAt } from "./opening";
import { TaskPage } from "./page/TaskPage";

export function TasksScreen(): ReactElement {
  const { item } = useNavigation().place;
  const task = taskAt(item);
  if (task) return <TaskPage key={item} {...task} />;
  return item === NEW_TASK.item ? <NewTask /> : <Board />;
}
