import { queryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { commands, type Lane } from "../bindings";
import { unwrap } from "./refusal";

export function useProjectLanes(project: string): UseQueryResult<Lane[]> {
  return useQuery({
    queryKey: ["project lanes", project],
    queryFn: () => unwrap(commands.lanes(project)),
    meta: { topics: ["lanes", "spend"] },
  });
}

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
