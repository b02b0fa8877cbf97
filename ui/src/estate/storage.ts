import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { commands, type Holdings, type Storage } from "../bindings";
import { action, unwrap } from "./refusal";

export function useStorage(host: string | null): UseQueryResult<Storage> {
  return useQuery({
    queryKey: ["storage", host],
    queryFn: () => unwrap(commands.storage(host)),
    // Restore points are added with no event of their own.
    staleTime: 0,
    meta: { topics: ["storage", "points"], host },
  });
}

export function useHoldings(project: string): UseQueryResult<Holdings> {
  return useQuery({
    queryKey: ["holdings", project],
    queryFn: () => unwrap(commands.holdings(project)),
    gcTime: 0,
  });
}

export const backUpEstate = action((host: string | null) => commands.backUp(null, host));
export const setActivityDays = action(commands.setActivityDays);
export const forgetProject = action(commands.forgetProject);
