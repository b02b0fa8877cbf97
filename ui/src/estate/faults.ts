import { queryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { commands, type Fault } from "../bindings";
import { action, unwrap } from "./refusal";

export const FAULTS = queryOptions({
  queryKey: ["faults"],
  queryFn: () => unwrap(commands.faults()),
  meta: { topics: ["faults"] },
});

export function useFaults(): UseQueryResult<Fault[]> {
  return useQuery(FAULTS);
}

export const dismissFaults = action(commands.dismissFaults);
