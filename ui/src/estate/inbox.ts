import { queryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { type Approval, type Attention, commands, type Inbox } from "../bindings";
import { byHost, type Gathered, newestFirst, useGathered } from "./gather";
import { hostOf } from "./hosts";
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

/** No more than a host gives in a page, so that a merged page has no hole. */
const HISTORY_PAGE = 200;

interface Older {
  requests: Approval[];
  hasMore: boolean;
}

/** That many pages from where the Inbox's own history ends. One more is read, to know if there is one. */
async function readOlder(than: string | undefined, pages: number): Promise<Older> {
  const requests: Approval[] = [];
  for (let read = 0; ; read += 1) {
    const last = requests.at(-1)?.id ?? than;
    const page = last ? await unwrap(commands.olderRequests(last)) : [];
    if (read === pages || page.length === 0) return { requests, hasMore: page.length > 0 };
    requests.push(...page);
  }
}

interface History extends Older, Pick<Gathered<Older>, "error" | "isPending"> {}

/** The settled requests of all hosts, newest first: the Inbox's own, and that many pages more. */
export function useHistory(newest: Approval[], pages: number): History {
  const lists = byHost(newest, ({ id }) => id);
  const { answers, error, isPending } = useGathered<Older>(
    lists.map((list) => {
      const than = list.at(-1)?.id;
      return {
        host: hostOf(than),
        keptAs: hostOf(than) ?? "",
        query: {
          queryKey: ["older requests", than, pages],
          queryFn: () => readOlder(than, pages),
          gcTime: 0,
          meta: { topics: ["approvals"] },
        },
      };
    }),
  );
  // The two are read apart, so for a moment a request can be in both.
  const ids = new Set(newest.map(({ id }) => id));
  const older = answers.flatMap(({ data }) => data.requests).filter(({ id }) => !ids.has(id));
  const all = newestFirst(
    byHost([...newest, ...older], ({ id }) => id),
    ({ asked_at }) => asked_at,
  );
  const requests = all.slice(0, (pages + 1) * HISTORY_PAGE);
  const hasMore = requests.length < all.length || answers.some(({ data }) => data.hasMore);
  return { requests, hasMore, error, isPending };
}

export function declineRequest(id: string, digest: string, words: string | null = null): Promise<Approval> {
  return decideRequest(id, digest, { approve: false, words });
}

export const decideRequest = action(commands.decide);
export const answerQuestion = action(commands.answerQuestion);
export const giveWorktree = action(commands.giveWorktree);
export const dismissConcern = action(commands.dismissFromInbox);
export const undoRequest = action(commands.undo);
