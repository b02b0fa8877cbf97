import { useMutation, useMutationState } from "@tanstack/react-query";
import { commands } from "../../bindings";
import type { Parties } from "../../estate/boardQueries";
import { unwrap } from "../../estate/refusal";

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
