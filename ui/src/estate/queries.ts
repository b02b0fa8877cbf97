import {
  type InfiniteData,
  type UseInfiniteQueryResult,
  type UseQueryResult,
  useInfiniteQuery,
  useQuery,
} from "@tanstack/react-query";
import {
  type Activity,
  commands,
  type Entry,
  type EntryKind,
  type Fault,
  type Inbox,
  type Overview,
  type Session,
} from "../bindings";
import { unwrap } from "./refusal";

export function useOverview(): UseQueryResult<Overview> {
  return useQuery({
    queryKey: ["overview"],
    queryFn: () => unwrap(commands.overview()),
    meta: { topics: ["projects", "approvals"] },
  });
}

export function useFaults(): UseQueryResult<Fault[]> {
  return useQuery({
    queryKey: ["faults"],
    queryFn: () => unwrap(commands.faults()),
    meta: { topics: ["faults"] },
  });
}

export function useSessions(): UseQueryResult<Session[]> {
  return useQuery({
    queryKey: ["sessions"],
    queryFn: () => unwrap(commands.sessions()),
    meta: { topics: ["sessions"] },
  });
}

export function useActivity(session: string): UseQueryResult<Activity[]> {
  return useQuery({
    queryKey: ["activity", session],
    queryFn: () => unwrap(commands.sessionActivity(session)),
    meta: { topics: ["sessions"] },
  });
}

export function useInbox(): UseQueryResult<Inbox> {
  return useQuery({
    queryKey: ["inbox"],
    queryFn: () => unwrap(commands.inbox()),
    meta: { topics: ["approvals"] },
  });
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
    meta: { topics: ["ledger", "sessions"] },
  });
}
