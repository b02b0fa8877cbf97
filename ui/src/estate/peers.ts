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
  type Consultation,
  commands,
  type Message,
  type Overlap,
  type PeerFilter,
  type PeerPage,
} from "../bindings";
import { unwrap } from "./refusal";

export function usePeers(filter: PeerFilter): UseInfiniteQueryResult<InfiniteData<PeerPage>> {
  return useInfiniteQuery({
    queryKey: ["peers", filter],
    queryFn: ({ pageParam }) => unwrap(commands.peers({ ...filter, cursor: pageParam }, null)),
    initialPageParam: null as string | null,
    getNextPageParam: (page) => page.cursor,
    placeholderData: keepPreviousData,
    meta: { topics: ["peers", "sessions"] },
  });
}

export function usePeer(id: string): UseQueryResult<Consultation> {
  return useQuery({
    queryKey: ["peer", id],
    queryFn: () => unwrap(commands.peer(id)),
    meta: { topics: ["peers", "sessions"] },
  });
}

export const OVERLAPS = queryOptions({
  queryKey: ["overlaps"],
  queryFn: () => unwrap(commands.overlaps()),
  // A session that has handed its work off overlaps with nobody.
  meta: { topics: ["peers", "handoffs"] },
});

export function useOverlaps(): UseQueryResult<Overlap[]> {
  return useQuery(OVERLAPS);
}

export const MESSAGES = queryOptions({
  queryKey: ["messages", null as string | null],
  queryFn: ({ queryKey: [, session = null] }) => unwrap(commands.messages(session)),
  meta: { topics: ["messages"] },
});

/** Newest first: one session's, or everyone's. */
export function useMessages(session: string | null): UseQueryResult<Message[]> {
  return useQuery({ ...MESSAGES, queryKey: ["messages", session] });
}
