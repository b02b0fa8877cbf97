import { queryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { type Activity, type CheckRun, commands, type Session } from "../bindings";
import { action, unwrap } from "./refusal";

export const SESSIONS = queryOptions({
  queryKey: ["sessions"],
  queryFn: () => unwrap(commands.sessions()),
  meta: { topics: ["sessions"] },
});

export function useSessions(): UseQueryResult<Session[]> {
  return useQuery(SESSIONS);
}

export function useActivity(session: string): UseQueryResult<Activity[]> {
  return useQuery({
    queryKey: ["activity", session],
    queryFn: () => unwrap(commands.sessionActivity(session)),
    meta: { topics: ["sessions"] },
  });
}

export function useCheckRun(session: string, name: string): UseQueryResult<CheckRun | null> {
  return useQuery({
    queryKey: ["check run", session, name],
    queryFn: () => unwrap(commands.checkRun(session, name)),
    meta: { topics: ["sessions"] },
  });
}

export function useSession(id: string | null | undefined): Session | undefined {
  return useSessions().data?.find((session) => session.id === id);
}

export const setSessionWatchOnly = action(commands.setSessionWatchOnly);
export const makeMain = action(commands.makeMain);
export const renameSession = action(commands.renameSession);
export const setSessionRole = action(commands.setRole);
