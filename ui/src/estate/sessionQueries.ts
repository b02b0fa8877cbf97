import { queryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { type CheckRun, commands, type Lane } from "../bindings";
import { unwrap } from "./refusal";

export const LANES = queryOptions({
  queryKey: ["lanes"],
  queryFn: () => unwrap(commands.lanes(null)),
  meta: { topics: ["lanes", "spend"] },
});

/** Every project's latest lanes, with their briefs and results cut short. */
export function useLanes(): UseQueryResult<Lane[]> {
  return useQuery(LANES);
}

export function useLane(id: string): UseQueryResult<Lane> {
  return useQuery({
    queryKey: ["lane", id],
    queryFn: () => unwrap(commands.lane(id)),
    meta: { topics: ["lanes", "spend"] },
  });
}

export function useCheckRun(session: string, name: string): UseQueryResult<CheckRun | null> {
  return useQuery({
    queryKey: ["check run", session, name],
    queryFn: () => unwrap(commands.checkRun(session, name)),
    meta: { topics: ["sessions"] },
  });
}
