import { type UseMutationResult, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { type ConversationHit, type ConversationHits, type ConversationPage, commands } from "../bindings";
import { useSettled } from "../design/useSettled";
import { type Gaps, newestFirst, useGathered, useHostsOf } from "./gather";
import { hostOf } from "./hosts";
import { action, unwrap } from "./refusal";
import { joined, leftRunning, type Read, readEnd, withCopies, withEnd } from "./stretch";

/** No event tells of a model's words, so the end is polled while it works, and until its last have been written. */
const POLL_MS = 1000;
const LINGER_MS = 3000;
/** A search reads transcripts, so it waits for a pause in the typing, and for enough to narrow it. */
const TYPING_MS = 300;
const SHORTEST_PHRASE = 3;

export interface Source {
  session: string;
  /** A subagent's conversation, or null for the session's own. */
  lane: string | null;
  /** The cursor to open at, in place of the end. */
  around?: string;
  isWorking: boolean;
}

export type Side = "older" | "newer";

export interface Conversation {
  stretch: ConversationPage | undefined;
  error: Error | null;
  /** Reads one more page on that side. */
  more: UseMutationResult<void, Error, Side>;
}

export function useConversation({ session, lane, around, isWorking }: Source): Conversation {
  const client = useQueryClient();
  const queryKey = ["conversation", session, lane, around];
  const read: Read = (at) => unwrap(commands.conversation(session, lane, at));
  // Asked for again after each read, since a page may have been added meanwhile.
  const held = (): ConversationPage | undefined => client.getQueryData(queryKey);

  async function refresh(): Promise<ConversationPage> {
    const before = held();
    if (!before) return read(around === undefined ? { at: "end" } : { at: "around", cursor: around });
    if (before.newer !== null) return before;
    const end = await readEnd(read, before.said);
    const running = leftRunning(withEnd(before, end).said, end.said);
    const copies = running ? (await read({ at: "around", cursor: running.cursor })).said : [];
    return withEnd(withCopies(held() ?? before, copies), end);
  }

  const wasWorking = useSettled(isWorking, isWorking ? 0 : LINGER_MS);
  const { data, error } = useQuery({
    queryKey,
    queryFn: refresh,
    refetchInterval: (isWorking || wasWorking) && POLL_MS,
    gcTime: 0,
    meta: { topics: ["sessions", "messages", "headlines"], host: hostOf(session) },
  });
  const more = useMutation({
    mutationFn: async (side: Side) => {
      const cursor = held()?.[side];
      if (cursor == null) return;
      const page = await read({ at: side === "older" ? "before" : "after", cursor });
      const now = held();
      if (now?.[side] !== cursor) return;
      client.setQueryData(queryKey, side === "older" ? joined(page, now) : joined(now, page));
    },
  });
  return { stretch: data, error, more };
}

export interface Found {
  hits: ConversationHit[];
  /** There are more. */
  isCut: boolean;
  /** "idle" is for a text too short to search for. */
  state: "idle" | "searching" | "done";
  gaps: Gaps;
  error: Error | null;
}

export function useConversationSearch(text: string, project: string | null): Found {
  const phrase = text.trim();
  const isLongEnough = phrase.length >= SHORTEST_PHRASE;
  const isTyped = useSettled(phrase, TYPING_MS, "") === phrase;
  const hosts = useHostsOf(project);
  const { answers, error, isPending, gaps } = useGathered<ConversationHits>(
    (isLongEnough ? hosts : []).map((host) => ({
      host,
      query: {
        queryKey: ["conversation search", phrase, project, host],
        queryFn: () => unwrap(commands.searchConversations(phrase, project, host)),
        enabled: isTyped,
        gcTime: 0,
      },
    })),
  );
  const hits = newestFirst(
    answers.map(({ data }) => data.hits),
    ({ at }) => at,
  );
  const state = !isLongEnough ? "idle" : isPending ? "searching" : "done";
  return { hits, isCut: answers.some(({ data }) => data.is_cut), state, gaps, error };
}

export const markRead = action(commands.markRead);
export const resetTitle = action(commands.resetTitle);
