import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { commands, type PolicyFile, type Suggestion } from "../bindings";
import { action, unwrap } from "./refusal";

export const policyKey = (project: string): string[] => ["policy", project];

export function usePolicyFile(project: string): UseQueryResult<PolicyFile> {
  return useQuery({
    queryKey: policyKey(project),
    queryFn: () => unwrap(commands.policyFile(project)),
    staleTime: 0,
    meta: { topics: ["policy"] },
  });
}

export function useSuggestedChecks(project: string): UseQueryResult<Suggestion[]> {
  return useQuery({
    queryKey: ["suggested checks", project],
    queryFn: () => unwrap(commands.suggestChecks(project)),
    // They come from the project's own files, which no event covers.
    staleTime: 0,
    meta: { topics: ["policy"] },
  });
}

export const checkPolicy = action(commands.checkPolicy);
export const savePolicy = action(commands.savePolicy);
