import { notifyManager, type Query, QueryClient, type QueryPersister } from "@tanstack/react-query";
import { events, type Topic } from "../bindings";
import { paced } from "./pace";
import { RefusalError } from "./refusal";

declare module "@tanstack/react-query" {
  interface Register {
    /** The topics whose events make a query stale. With a `host`, only that one's do; null is this machine. */
    queryMeta: { topics: Topic[]; host?: string | null };
  }
}

/** A turn's last words can reach its transcript after its last hook, and no event says so. */
const LAST_WORDS_MS = 1000;

const isCutOff = (error: unknown): boolean =>
  error instanceof RefusalError && error.code === "host_unreachable";

/** What is followed stays in view as it was last known while its host is out of reach. A banner says that it is. */
const keepLastKnown: QueryPersister = async (read, context, query) => {
  try {
    return await read(context);
  } catch (error) {
    if (isCutOff(error) && query.meta && query.state.data !== undefined) return query.state.data;
    throw error;
  }
};

/** A cache that never polls: it refetches exactly what the estates' events name. */
export async function followEstate(): Promise<QueryClient> {
  // By default each answer waits for a timer before it is drawn.
  notifyManager.setScheduler(queueMicrotask);
  const client = new QueryClient({
    defaultOptions: {
      // Commands are local, so they must not pause when the machine is offline.
      queries: { networkMode: "always", staleTime: Infinity, retry: false, persister: keepLastKnown },
      mutations: { networkMode: "always" },
    },
  });
  const hosts = new Set<string | null>();
  const pass = paced((topics) => {
    for (const query of client.getQueryCache().getAll())
      if (isNamed(query, topics, hosts)) refetch(client, query);
    hosts.clear();
  });
  function tell(topics: Topic[], host: string | null): void {
    hosts.add(host);
    pass(topics);
  }
  let lastWords: ReturnType<typeof setTimeout> | undefined;
  await events.estateChanged.listen(({ payload: { topics, host } }) => {
    tell(topics, host);
    // Another host looks for them by itself.
    if (host !== null || !topics.includes("sessions")) return;
    clearTimeout(lastWords);
    lastWords = setTimeout(() => tell(["headlines"], null), LAST_WORDS_MS);
  });
  return client;
}

function isNamed({ meta, state }: Query, topics: Topic[], hosts: Set<string | null>): boolean {
  if (meta?.host !== undefined && !hosts.has(meta.host)) return false;
  // A host that is back names every topic. Each try before that names only its own.
  if (isCutOff(state.error) && topics.includes("hosts") && topics.includes("projects")) return true;
  return meta?.topics.some((topic) => topics.includes(topic)) ?? false;
}

const queued = new WeakSet<Query>();

/** Each query goes at its own pace, so one that waits on a slow host holds up no other. */
async function refetch(client: QueryClient, query: Query): Promise<void> {
  const invalidate = (): Promise<void> =>
    client.invalidateQueries({ predicate: (it) => it === query }, { cancelRefetch: false });
  // A fetch in flight may have read before the change. Cancelling it would starve the window under a stream of
  // events, so it is left to finish and followed by another.
  if (query.state.fetchStatus === "fetching") {
    if (queued.has(query)) return;
    queued.add(query);
    await invalidate();
    queued.delete(query);
  }
  await invalidate();
}
