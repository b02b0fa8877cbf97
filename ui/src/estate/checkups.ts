import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { type Checkup, commands } from "../bindings";
import { action, unwrap } from "./refusal";

export function useDoctor(folder: string | null, host: string | null): UseQueryResult<Checkup> {
  return useQuery({
    queryKey: ["doctor", folder, host],
    queryFn: () => unwrap(commands.doctor(folder, host)),
    staleTime: 0,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
  });
}

/** A project's eval, or else the drill. It runs only when asked, and as a query, so that it outlasts a look elsewhere. */
export function useTrial(project?: string): UseQueryResult<Checkup> {
  return useQuery({
    queryKey: ["trial", project],
    queryFn: () => unwrap(project ? commands.evaluate(project) : commands.drill()),
    enabled: false,
  });
}

export const repairEstate = action(commands.repair);
