import { queryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import {
  type Consultation,
  type Coverage,
  commands,
  type Message,
  type Overlap,
  type Peer,
  type PeerFilter,
  type PeerPage,
} from "../bindings";
import { type Gaps, useGathered, useHostsOf } from "./gather";
import { hostOf, idOn, ownId } from "./hosts";
import { unwrap } from "./refusal";

interface Peers {
  /** Undefined until a host has answered. */
  data: { peers: Peer[]; coverage: Coverage } | undefined;
  error: Error | null;
  gaps: Gaps;
  isPending: boolean;
  /** Undefined if there are no more. */
  showMore: (() => void) | undefined;
}

/** Each host lists only its own sessions to the window, so each comes once. */
export function usePeers(filter: PeerFilter, project: string | null): Peers {
  const asked = JSON.stringify([filter, project]);
  const [wanted, setWanted] = useState({ asked, pages: 1 });
  const pages = wanted.asked === asked ? wanted.pages : 1;
  const { answers, error, gaps, isPending } = useGathered<PeerPage>(
    useHostsOf(project).map((host) => ({
      host,
      keptAs: host ?? "",
      query: {
        queryKey: ["peers", filter, host, pages],
        queryFn: () => firstPages(filter, host, pages),
        meta: { topics: ["peers", "sessions"] },
      },
    })),
  );
  const lists = answers.map(({ data }) => data);
  const hasMore = lists.some(({ cursor }) => cursor !== null);
  return {
    data: lists.length > 0 ? joinedPeers(lists) : undefined,
    error,
    gaps,
    isPending,
    showMore: hasMore ? () => setWanted({ asked, pages: pages + 1 }) : undefined,
  };
}

async function firstPages(filter: PeerFilter, host: string | null, pages: number): Promise<PeerPage> {
  let all = await unwrap(commands.peers(filter, host));
  for (let read = 1; read < pages && all.cursor !== null; read++) {
    const { peers, cursor } = await unwrap(commands.peers({ ...filter, cursor: all.cursor }, host));
    all = { ...all, peers: [...all.peers, ...peers], cursor };
  }
  return all;
}

/** In the order that each host has: live ones first, and then by id, which starts with the time. */
function joinedPeers(lists: PeerPage[]): { peers: Peer[]; coverage: Coverage } {
  const isClosed = (peer: Peer): number => Number(peer.status === "CLOSED");
  const peers = lists.flatMap((list) => list.peers);
  peers.sort((a, b) => isClosed(a) - isClosed(b) || (a.id < b.id ? 1 : -1));
  const sum = (count: keyof Coverage): number => lists.reduce((all, it) => all + it.coverage[count], 0);
  const coverage = {
    examined: sum("examined"),
    matched: sum("matched"),
    unclassified: sum("unclassified"),
    unknown: sum("unknown"),
    omitted: sum("omitted"),
    older: sum("older"),
  };
  return { peers, coverage };
}

export function usePeer(id: string): UseQueryResult<Consultation> {
  return useQuery({
    queryKey: ["peer", id],
    queryFn: () => unwrap(commands.peer(id)),
    meta: { topics: ["peers", "sessions"], host: hostOf(id) },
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

type Exchange = Pick<Message, "project" | "from" | "to" | "state">;

/** What hosts call this machine. */
const OWNERS_MACHINE = "owners-machine";

/**
 * Both ends keep a message between hosts. This takes the sender's copy, so no host speaks for another's session, and
 * gives its recipient the id that the window knows it by.
 */
export function sentOnce(messages: Exchange[]): Exchange[] {
  return messages.flatMap((message) => {
    const { project, from, to } = message;
    const asKept = (id: string | null): string => (id && hostOf(project) ? ownId(id) : (id ?? ""));
    if (hostOf(asKept(from))) return [];
    const host = hostOf(asKept(to));
    if (!host) return [message];
    return [{ ...message, to: idOn(host === OWNERS_MACHINE ? null : host, ownId(asKept(to))) }];
  });
}

export function useSentMessages(): UseQueryResult<Exchange[]> {
  return useQuery({ ...MESSAGES, select: sentOnce });
}
