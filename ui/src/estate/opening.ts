import type { QueryClient } from "@tanstack/react-query";
import { TASKS } from "./boardQueries";
import { LAUNCHES, LEASES } from "./checkoutQueries";
import { HANDOFFS } from "./handoffQueries";
import { OVERLAPS } from "./peerQueries";
import { FAULTS, INBOX, OVERVIEW, SESSIONS } from "./queries";
import { LANES } from "./sessionQueries";

/** Asks at once for what the first screen shows, so that it is drawn once. Only the sessions are worth waiting for. */
export async function readOpening(client: QueryClient): Promise<void> {
  const needed = [client.prefetchQuery(SESSIONS), client.prefetchQuery(OVERVIEW)];
  client.prefetchQuery(INBOX);
  client.prefetchQuery(TASKS);
  client.prefetchQuery(HANDOFFS);
  client.prefetchQuery(LAUNCHES);
  client.prefetchQuery(LEASES);
  client.prefetchQuery(LANES);
  client.prefetchQuery(OVERLAPS);
  client.prefetchQuery(FAULTS);
  await Promise.all(needed);
}
