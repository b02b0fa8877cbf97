import {
  type InfiniteData,
  keepPreviousData,
  type UseInfiniteQueryResult,
  type UseQueryOptions,
  type UseQueryResult,
  useInfiniteQuery,
  useQuery,
} from "@tanstack/react-query";
import {
  commands,
  type Entry,
  type EntryKind,
  type Goal,
  type Record as ProjectRecord,
  type SpendReport,
} from "../bindings";
import { type Gathered, useGathered } from "./gather";
import { hostOf } from "./hosts";
import { action, unwrap } from "./refusal";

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
    meta: {
      topics: ["ledger", "sessions", "records", "goal", "policy", "lanes", "approvals", "projects"],
      host: hostOf(project),
    },
  });
}

export function useRecords(project: string): UseQueryResult<ProjectRecord[]> {
  return useQuery({
    queryKey: ["records", project],
    queryFn: () => unwrap(commands.records(project)),
    meta: { topics: ["records"] },
  });
}

export const goalKey = (project: string): string[] => ["goal", project];

export function useGoal(project: string): UseQueryResult<Goal> {
  return useQuery({
    queryKey: goalKey(project),
    queryFn: () => unwrap(commands.goal(project)),
    // No event tells that the file has become unreadable, or readable again.
    staleTime: 0,
    meta: { topics: ["goal"] },
  });
}

function spendOf(project: string, days: number): UseQueryOptions<SpendReport> {
  return {
    queryKey: ["spend", project, days],
    queryFn: () => unwrap(commands.spend(project, days)),
    // The period ends today, and no event tells of midnight.
    staleTime: 0,
    meta: { topics: ["spend", "policy", "lanes", "sessions"], host: hostOf(project) },
  };
}

export function useSpend(project: string, days: number): UseQueryResult<SpendReport> {
  return useQuery({ ...spendOf(project, days), placeholderData: keepPreviousData });
}

export function useSpendOfAll(projects: string[], days: number): Gathered<SpendReport> {
  return useGathered(projects.map((id) => ({ host: hostOf(id), keptAs: id, query: spendOf(id, days) })));
}

export const addEntry = action((project: string, kind: EntryKind, text: string) =>
  commands.log(project, kind, text, null, null),
);
export const saveGoal = action(commands.saveGoal);
export const addRecord = action(commands.addRecord);
export const ruleOnRecord = action(commands.ruleOnRecord);
