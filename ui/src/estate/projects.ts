import { queryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { commands, type Overview } from "../bindings";
import { action, unwrap } from "./refusal";

export const OVERVIEW = queryOptions({
  queryKey: ["overview"],
  queryFn: () => unwrap(commands.overview()),
  meta: { topics: ["projects", "approvals"] },
});

export function useOverview(): UseQueryResult<Overview> {
  return useQuery(OVERVIEW);
}

export const setProjectWatchOnly = action(commands.setProjectWatchOnly);
export const reconnectProject = action(commands.reconnectProject);
export const disconnectProject = action(commands.disconnectProject);
