import { useQueries } from "@tanstack/react-query";
import type { TaskSummary } from "../../bindings";
import { useTasks } from "../../estate/boardQueries";
import { taskDetail } from "./page/queries";

/** The list of tasks never looks at a checkout. So while one is in view, each audited task is read on its own too. */
export function useCheckedTasks(): { data: TaskSummary[] | undefined; error: Error | null } {
  const { data, error } = useTasks();
  const audited = data?.filter(({ state }) => state === "AUDITED") ?? [];
  const details = useQueries({ queries: audited.map(({ project, id }) => taskDetail(project, id)) });
  return {
    error,
    data: data?.map((task) => {
      const detail = details[audited.indexOf(task)]?.data;
      return detail?.is_stale ? detail : task;
    }),
  };
}
