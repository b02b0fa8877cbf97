import {
  queryOptions,
  type UseQueryOptions,
  type UseQueryResult,
  useQueries,
  useQuery,
} from "@tanstack/react-query";
import { commands, type TaskDetail, type TaskSummary } from "../bindings";
import { hostOf } from "./hosts";
import { unwrap } from "./refusal";

export const TASKS = queryOptions({
  queryKey: ["tasks"],
  queryFn: () => unwrap(commands.tasks()),
  // A task's next action depends on its worker's turn, its lease and the budget of attempts.
  meta: { topics: ["tasks", "sessions", "leases", "policy"] },
});

/** Every project's open tasks, and the newest closed ones. */
export function useTasks(): UseQueryResult<TaskSummary[]> {
  return useQuery(TASKS);
}

export const taskDetailKey = (project: string, id: string): string[] => ["task-detail", project, id];

export function taskDetail(project: string, id: string): UseQueryOptions<TaskDetail> {
  return {
    queryKey: taskDetailKey(project, id),
    queryFn: () => unwrap(commands.task(project, id)),
    staleTime: 0,
    gcTime: 0,
    meta: { topics: ["tasks", "leases", "launches", "policy"], host: hostOf(project) },
  };
}

/** The list of tasks never looks at a checkout. So while one is in view, each audited task is read on its own too. */
export function useCheckedTasks(): {
  data: TaskSummary[] | undefined;
  error: Error | null;
} {
  const { data, error } = useTasks();
  const audited = data?.filter(({ state }) => state === "AUDITED") ?? [];
  const details = useQueries({
    queries: audited.map(({ project, id }) => taskDetail(project, id)),
  });
  return {
    error,
    data: data?.map((task) => {
      const detail = details[audited.indexOf(task)]?.data;
      return detail?.is_stale && detail.attempts === task.attempts ? detail : task;
    }),
  };
}
