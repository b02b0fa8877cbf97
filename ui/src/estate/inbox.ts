import { keepPreviousData, queryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { type Approval, type Attention, commands, type Inbox } from "../bindings";
import { action, unwrap } from "./refusal";

export const INBOX = queryOptions({
  queryKey: ["inbox"],
  queryFn: () => unwrap(commands.inbox()),
  meta: { topics: ["approvals"] },
});

export function useInbox(): UseQueryResult<Inbox> {
  return useQuery(INBOX);
}

export const ATTENTION = queryOptions({
  queryKey: ["attention"],
  queryFn: () => unwrap(commands.attention()),
  meta: {
    topics: [
      "approvals",
      "sessions",
      "tasks",
      "handoffs",
      "launches",
      "leases",
      "goal",
      "policy",
      "projects",
    ],
  },
});

/** What waits for the owner besides the requests, and the one count of it all. */
export function useAttention(): UseQueryResult<Attention> {
  return useQuery(ATTENTION);
}

interface OlderRequests {
  requests: Approval[];
  hasMore: boolean;
}

/** That many pages of the history, from where the Inbox's own ends. One more is read, to know if there is one. */
export function useOlderRequests(than: string | undefined, pages: number): UseQueryResult<OlderRequests> {
  return useQuery({
    queryKey: ["older requests", than, pages],
    queryFn: async () => {
      const requests: Approval[] = [];
      for (let read = 0; ; read += 1) {
        const last = requests.at(-1)?.id ?? than;
        const page = last ? await unwrap(commands.olderRequests(last)) : [];
        if (read === pages || page.length === 0) return { requests, hasMore: page.length > 0 };
        requests.push(...page);
      }
    },
    placeholderData: keepPreviousData,
    gcTime: 0,
    meta: { topics: ["approvals"] },
  });
}

export function declineRequest(id: string, digest: string, words: string | null = null): Promise<Approval> {
  return decideRequest(id, digest, { approve: false, words });
}

export const decideRequest = action(commands.decide);
export const answerQuestion = action(commands.answerQuestion);
export const giveWorktree = action(commands.giveWorktree);
export const dismissConcern = action(commands.dismissFromInbox);
export const undoRequest = action(commands.undo);
