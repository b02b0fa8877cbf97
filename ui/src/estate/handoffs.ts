import { queryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { commands, type Handoff, type HandoffSummary } from "../bindings";
import { action, unwrap } from "./refusal";

export const HANDOFFS = queryOptions({
  queryKey: ["handoffs"],
  queryFn: () => unwrap(commands.handoffs()),
  meta: { topics: ["handoffs"] },
});

export function useHandoffs(): UseQueryResult<HandoffSummary[]> {
  return useQuery(HANDOFFS);
}

export const handoffKey = (id: string): string[] => ["handoff", id];

export function useHandoff(id: string): UseQueryResult<Handoff> {
  return useQuery({
    queryKey: handoffKey(id),
    queryFn: () => unwrap(commands.handoff(id)),
    // An editor must never start from a copy that went out of date while it was closed.
    gcTime: 0,
    meta: { topics: ["handoffs"] },
  });
}

export const draftHandoff = action(commands.draftHandoff);
