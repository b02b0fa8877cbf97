import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { commands, type QueueView } from "../bindings";
import { hostOf } from "./hosts";
import { action, unwrap } from "./refusal";

export function useQueue(project: string): UseQueryResult<QueueView> {
  return useQuery({
    queryKey: ["queue", project],
    queryFn: () => unwrap(commands.queue(project)),
    // No event tells of a pull, of a limit's reset, or of the end of a terminal's run.
    refetchInterval: 5000,
    meta: { topics: ["tasks", "policy"], host: hostOf(project) },
  });
}

export const runQueue = action(commands.runQueue);
export const pauseQueue = action(commands.pauseQueue);
