import {
  keepPreviousData,
  queryOptions,
  skipToken,
  type UseQueryResult,
  useQuery,
} from "@tanstack/react-query";
import {
  type Condition,
  commands,
  type Preview,
  type Spec,
  type TaskDraft,
  type TaskSummary,
  type Topic,
  type Worker,
} from "../bindings";
import { unwrap } from "./refusal";

/** Who is to do a task, and which session gets the verdict beside the owner. */
export interface Parties {
  worker: Worker;
  receiver: string | null;
}

/** The conditions read git too, and no event tells of an edit there, so they are also read afresh while in view. */
const LIVE = {
  placeholderData: keepPreviousData,
  staleTime: 0,
  gcTime: 0,
  refetchInterval: 3000,
  meta: { topics: ["tasks", "sessions", "leases", "policy"] satisfies Topic[] },
};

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

/** A task's terms never change, so no event makes them stale. */
export function useSpec(project: string, id: string): UseQueryResult<Spec> {
  return useQuery({
    queryKey: ["task spec", project, id],
    queryFn: async () => (await unwrap(commands.task(project, id))).task.spec,
  });
}

export function useConditions(
  { project, id }: TaskSummary,
  { worker, receiver }: Parties,
): UseQueryResult<Condition[]> {
  return useQuery({
    ...LIVE,
    queryKey: ["task conditions", project, id, worker, receiver],
    queryFn: () => unwrap(commands.taskConditions(project, id, worker, receiver)),
  });
}

export function usePreview(
  project: string,
  draft: TaskDraft | null,
  { worker, receiver }: Parties,
): UseQueryResult<Preview> {
  return useQuery({
    ...LIVE,
    queryKey: ["task preview", project, draft, worker, receiver],
    queryFn: draft ? () => unwrap(commands.previewTask(project, draft, worker, receiver)) : skipToken,
    // A refusal would blink out of view at each new try.
    refetchInterval: ({ state }) => state.status === "success" && LIVE.refetchInterval,
  });
}
