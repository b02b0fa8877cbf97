import { useQueries } from "@tanstack/react-query";
import type { TaskSummary } from "../../bindings";
import { useTasks } from "../../estate/boardQueries";
import { taskDetail } from "./page/queries";

/**
 * The list of tasks never looks at a checkout. So while one is in view, each audited task is read on its own too.
 * A count is always in view, so it passes `looks: false`, and goes by what the last look found.
 */
export function useCheckedTasks({ looks = true } = {}): {
  data: TaskSummary[] | undefined;
  error: Error | null;
} {
  const { data, error } = useTasks();
  // Following a look keeps it cached, so a count follows only those that could add to it.
  const audited =
    data?.filter(({ state, next }) => state === "AUDITED" && (looks || !next.needs_owner)) ?? [];
  const details = useQueries({
    queries: audited.map(({ project, id }) => ({ ...taskDetail(project, id), enabled: looks })),
  });
  return {
    error,
    data: data?.map((task) => {
      const detail = details[audited.indexOf(task)]?.data;
      return detail?.is_stale && detail.attempts === task.attempts ? detail : task;
    }),
  };
}
