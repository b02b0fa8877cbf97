import { notifyManager, type Query, QueryClient } from "@tanstack/react-query";
import { events, type Topic } from "../bindings";
import { paced } from "./pace";

declare module "@tanstack/react-query" {
  interface Register {
    /** The topics whose events make a query stale. */
    queryMeta: { topics: Topic[] };
  }
}

/** A turn's last words can reach its transcript after its last hook, and no event says so. */
const LAST_WORDS_MS = 1000;

/** A cache that never polls: it refetches exactly what the estate's events name. */
export async function followEstate(): Promise<QueryClient> {
  // By default each answer waits for a timer before it is drawn.
  notifyManager.setScheduler(queueMicrotask);
  const client = new QueryClient({
    defaultOptions: {
      // Commands are local, so they must not pause when the machine is offline.
      queries: { networkMode: "always", staleTime: Infinity, retry: false },
      mutations: { networkMode: "always" },
    },
  });
  const tell = paced((topics) => refetch(client, topics));
  let lastWords: ReturnType<typeof setTimeout> | undefined;
  await events.estateChanged.listen(({ payload: { topics } }) => {
    tell(topics);
    if (!topics.includes("sessions")) return;
    clearTimeout(lastWords);
    lastWords = setTimeout(() => tell(["headlines"]), LAST_WORDS_MS);
  });
  return client;
}

async function refetch(client: QueryClient, changed: Topic[]): Promise<void> {
  const filter = {
    predicate: (query: Query) => query.meta?.topics.some((topic) => changed.includes(topic)) ?? false,
  };
  // A fetch in flight may have read before the change. Cancelling it would starve the window under a stream of
  // events, so it is left to finish and followed by another.
  if (client.isFetching(filter) > 0) await client.invalidateQueries(filter, { cancelRefetch: false });
  await client.invalidateQueries(filter, { cancelRefetch: false });
}
