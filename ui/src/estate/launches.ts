import { queryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { commands, type Launch } from "../bindings";
import { action, unwrap } from "./refusal";

export const LAUNCHES = queryOptions({
  queryKey: ["launches"],
  queryFn: () => unwrap(commands.launches()),
  meta: { topics: ["launches"] },
});

/** The launches that have not become a session. */
export function useLaunches(): UseQueryResult<Launch[]> {
  return useQuery(LAUNCHES);
}

export const launchSession = action(commands.launch);
export const resumeSession = action(commands.resume);
export const dismissLaunch = action(commands.dismissLaunch);
