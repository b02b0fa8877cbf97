import {
  keepPreviousData,
  queryOptions,
  type UseQueryOptions,
  type UseQueryResult,
  useQuery,
} from "@tanstack/react-query";
import {
  commands,
  type Lease,
  type Session,
  type SessionChanges,
  type Span,
  type Worktree,
} from "../bindings";
import { hostOf } from "./hosts";
import { action, unwrap } from "./refusal";

export const LEASES = queryOptions({
  queryKey: ["leases"],
  queryFn: () => unwrap(commands.leases()),
  meta: { topics: ["leases"] },
});

export function useLeases(): UseQueryResult<Lease[]> {
  return useQuery(LEASES);
}

/** A diff is costly, so it is read again when this session is heard from, and not when any is. */
export function useChanges(
  { id, last_seen_at }: Session,
  span: Span,
  enabled = true,
): UseQueryResult<SessionChanges> {
  return useQuery({
    queryKey: ["changes", id, span, last_seen_at],
    queryFn: () => unwrap(commands.sessionChanges(id, span)),
    enabled,
    placeholderData: keepPreviousData,
    staleTime: 0,
    gcTime: 0,
  });
}

export function worktreesOf(project: string): UseQueryOptions<Worktree[]> {
  return {
    queryKey: ["worktrees", project],
    queryFn: () => unwrap(commands.worktrees(project)),
    // Git changes behind the estate's back.
    staleTime: 0,
    meta: { topics: ["worktrees", "launches", "leases", "points"], host: hostOf(project) },
  };
}

export function useWorktrees(project: string): UseQueryResult<Worktree[]> {
  return useQuery(worktreesOf(project));
}

export const addWorktree = action(commands.addWorktree);
export const removeWorktree = action(commands.removeWorktree);
