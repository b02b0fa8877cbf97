import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { commands, type ProposedCommands, type Tryout } from "../bindings";
import { action, unwrap } from "./refusal";

export const proposeCommands = action(commands.proposeCommands);

export function useProposedCommands(project: string): UseQueryResult<ProposedCommands> {
  return useQuery({
    queryKey: ["proposed commands", project],
    queryFn: () => proposeCommands(project),
    // They come from the project's own files, which no event covers.
    staleTime: 0,
    gcTime: 0,
    meta: { topics: ["policy"] },
  });
}

/** A killed run sends no event, so one that is under way is looked at now and then. */
export function useTryout(project: string): UseQueryResult<Tryout | null> {
  return useQuery({
    queryKey: ["tryout", project],
    queryFn: () => unwrap(commands.tryout(project)),
    refetchInterval: ({ state }) => isRunning(state.data) && 2000,
    meta: { topics: ["output"] },
  });
}

export function isRunning(tryout: Tryout | null | undefined): boolean {
  return !!tryout && ["CHECKING_OUT", "SETTING_UP", "TESTING"].includes(tryout.state);
}

export const tryCommands = action(commands.tryCommands);
export const cancelTryout = action(commands.cancelTryout);
export const keepCommands = action(commands.keepCommands);
