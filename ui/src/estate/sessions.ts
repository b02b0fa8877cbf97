import { queryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import {
  type Activity,
  type CheckRun,
  commands,
  type Headline,
  type LinesChanged,
  type Session,
} from "../bindings";
import { hostOf, type Outages, unreachableSince, useOutages } from "./hosts";
import { action, unwrap } from "./refusal";

export const SESSIONS = queryOptions({
  queryKey: ["sessions"],
  queryFn: () => unwrap(commands.sessions()),
  meta: { topics: ["sessions"] },
});

export const HEADLINES = queryOptions({
  queryKey: ["headlines"],
  queryFn: () => unwrap(commands.headlines()),
  meta: { topics: ["sessions", "headlines"] },
});

/** A session as the owner sees it. Its `title` may be made from its conversation, so it is never sent to a session. */
export interface TitledSession extends Session {
  /** What other sessions and the command line call it, such as `shop | MAIN`. */
  plain_title: string;
  last_said: string | null;
  is_unread: boolean;
  /** Set while its host can't be reached. */
  unreachable_since?: string;
}

export function withHeadlines(sessions: Session[], headlines: Headline[]): TitledSession[] {
  const bySession = new Map(headlines.map((headline) => [headline.session, headline]));
  return sessions.map((session) => {
    const headline = bySession.get(session.id);
    return {
      ...session,
      // A rename shows at once, though the headlines may be a moment behind.
      title: (!session.renamed && headline?.title) || session.title,
      plain_title: session.title,
      last_said: headline?.last_said ?? null,
      is_unread: headline?.is_unread ?? false,
    };
  });
}

/** What was last heard of a session's state is not its state, so none of that is left for a screen to show. */
export function withOutages(sessions: TitledSession[], outages: Outages): TitledSession[] {
  return sessions.map((session) => {
    const since = unreachableSince(outages, session.id);
    if (!since) return session;
    return {
      ...session,
      unreachable_since: since,
      // A closed one keeps its place among the closed.
      status: session.status === "CLOSED" ? "CLOSED" : "UNKNOWN",
      health: "UNKNOWN",
      action: null,
      gate: null,
      release: null,
      quota: undefined,
      vitals: { ...session.vitals, live_lanes: 0 },
    };
  });
}

/** Sessions go by their plain titles until the headlines have come, or if those can't be read. */
export function useSessions(): { data: TitledSession[] | undefined; error: Error | null } {
  const { data: sessions, error } = useQuery(SESSIONS);
  const headlines = useQuery(HEADLINES).data;
  const outages = useOutages();
  const data = useMemo(
    () => sessions && withOutages(withHeadlines(sessions, headlines ?? []), outages),
    [sessions, headlines, outages],
  );
  return { data, error };
}

export function useLinesChanged(id: string): LinesChanged | undefined {
  const host = hostOf(id);
  return useQuery({
    queryKey: ["lines changed", host],
    queryFn: () => unwrap(commands.linesChanged(host)),
    meta: { topics: ["sessions", "points"], host },
    select: (all) => all.find(({ session }) => session === id),
  }).data;
}

export function useActivity(session: string): UseQueryResult<Activity[]> {
  return useQuery({
    queryKey: ["activity", session],
    queryFn: () => unwrap(commands.sessionActivity(session)),
    meta: { topics: ["sessions"], host: hostOf(session) },
  });
}

export function useCheckRun(session: string, name: string): UseQueryResult<CheckRun | null> {
  return useQuery({
    queryKey: ["check run", session, name],
    queryFn: () => unwrap(commands.checkRun(session, name)),
    meta: { topics: ["sessions"], host: hostOf(session) },
  });
}

export function useSession(id: string | null | undefined): TitledSession | undefined {
  return useSessions().data?.find((session) => session.id === id);
}

export const setSessionWatchOnly = action(commands.setSessionWatchOnly);
export const makeMain = action(commands.makeMain);
export const renameSession = action(commands.renameSession);
export const setSessionRole = action(commands.setRole);
