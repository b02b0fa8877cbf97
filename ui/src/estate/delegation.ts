import {
  keepPreviousData,
  skipToken,
  type UseQueryResult,
  useMutation,
  useMutationState,
  useQuery,
} from "@tanstack/react-query";
import {
  type Condition,
  commands,
  type Preview,
  type TaskDraft,
  type TaskSummary,
  type Topic,
  type Worker,
} from "../bindings";
import { action, unwrap } from "./refusal";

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

interface TaskName {
  project: string;
  id: string;
}

interface Sending {
  send: (task: TaskName, parties: Parties) => void;
  isSending: boolean;
  error: Error | null;
}

const mutationKey = ["send task"];

/** A worktree's set-up can be long, so a delegation's progress and its refusal outlive the view that began it. */
export function useSend(watched?: TaskName): Sending {
  const { mutate } = useMutation({
    mutationKey,
    mutationFn: ({ project, id, worker, receiver }: TaskName & Parties) =>
      unwrap(commands.sendTask(project, id, worker, receiver)),
  });
  const last = useMutationState({ filters: { mutationKey } }).findLast(({ variables }) => {
    const { project, id } = variables as TaskName;
    return project === watched?.project && id === watched.id;
  });
  return {
    send: ({ project, id }, parties) => mutate({ project, id, ...parties }),
    isSending: last?.status === "pending",
    error: last?.error ?? null,
  };
}

export const recallTask = action(commands.recallTask);
export const retryTask = action(commands.retryTask);
export const sendTaskAgain = action(commands.sendTaskAgain);
export const raiseTask = action(commands.raiseTask);
export const stopTask = action(commands.stopTask);
export const recoverTasks = action(commands.recover);
