import {
  type InfiniteData,
  keepPreviousData,
  queryOptions,
  type UseInfiniteQueryResult,
  type UseQueryResult,
  useInfiniteQuery,
  useQuery,
} from "@tanstack/react-query";
import {
  type Activity,
  type Record as CardRecord,
  commands,
  type Entry,
  type EntryKind,
  type Fault,
  type Goal,
  type Inbox,
  type Lane,
  type Overview,
  type PolicyFile,
  type Session,
  type SpendReport,
  type Suggestion,
} from "../bindings";
import { unwrap } from "./refusal";

export const OVERVIEW = queryOptions({
  queryKey: ["overview"],
  queryFn: () => unwrap(commands.overview()),
  meta: { topics: ["projects", "approvals"] },
});

export function useOverview(): UseQueryResult<Overview> {
  return useQuery(OVERVIEW);
}

export const FAULTS = queryOptions({
  queryKey: ["faults"],
  queryFn: () => unwrap(commands.faults()),
  meta: { topics: ["faults"] },
});

export function useFaults(): UseQueryResult<Fault[]> {
  return useQuery(FAULTS);
}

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

export const INBOX = queryOptions({
  queryKey: ["inbox"],
  queryFn: () => unwrap(commands.inbox()),
  meta: { topics: ["approvals"] },
});

export function useInbox(): UseQueryResult<Inbox> {
  return useQuery(INBOX);
}

export function useLedger(
  project: string,
  kind: EntryKind | null,
): UseInfiniteQueryResult<InfiniteData<Entry[]>> {
  return useInfiniteQuery({
    queryKey: ["ledger", project, kind],
    queryFn: ({ pageParam }) => unwrap(commands.ledgerPage(project, kind, pageParam)),
    initialPageParam: null as number | null,
    // An empty page marks the end, so the window need not know the backend's page size.
    getNextPageParam: (page) => page.at(-1)?.seq,
    meta: { topics: ["ledger"] },
  });
}

export function usePacket(project: string, full: boolean): UseQueryResult<string> {
  return useQuery({
    queryKey: ["packet", project, full],
    queryFn: () => unwrap(commands.packet(project, full)),
    // It quotes git too, and no event tells of a commit, so it is also read afresh each time it comes into view.
    staleTime: 0,
    meta: { topics: ["ledger", "sessions", "records", "goal", "policy", "lanes", "approvals", "projects"] },
  });
}

export function useRecords(project: string): UseQueryResult<CardRecord[]> {
  return useQuery({
    queryKey: ["records", project],
    queryFn: () => unwrap(commands.records(project)),
    meta: { topics: ["records"] },
  });
}

export function useGoal(project: string): UseQueryResult<Goal> {
  return useQuery({
    queryKey: ["goal", project],
    queryFn: () => unwrap(commands.goal(project)),
    // No event tells that the file has become unreadable, or readable again.
    staleTime: 0,
    meta: { topics: ["goal"] },
  });
}

export function useProjectLanes(project: string): UseQueryResult<Lane[]> {
  return useQuery({
    queryKey: ["project lanes", project],
    queryFn: () => unwrap(commands.lanes(project)),
    meta: { topics: ["lanes", "spend"] },
  });
}

export function useWholeLane(id: string): UseQueryResult<Lane> {
  return useQuery({
    queryKey: ["whole lane", id],
    queryFn: () => unwrap(commands.lane(id)),
    meta: { topics: ["lanes"] },
  });
}

export function useSpend(project: string, days: number): UseQueryResult<SpendReport> {
  return useQuery({
    queryKey: ["spend", project, days],
    queryFn: () => unwrap(commands.spend(project, days)),
    placeholderData: keepPreviousData,
    // The period ends today, and no event tells of midnight.
    staleTime: 0,
    meta: { topics: ["spend", "policy", "lanes", "sessions"] },
  });
}

export function usePolicyFile(project: string): UseQueryResult<PolicyFile> {
  return useQuery({
    queryKey: ["policy", project],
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
