import type { QueryClient } from "@tanstack/react-query";
import { LEASES } from "./checkouts";
import { FAULTS } from "./faults";
import { HANDOFFS } from "./handoffs";
import { HOSTS } from "./hosts";
import { ATTENTION, INBOX } from "./inbox";
import { LANES } from "./lanes";
import { LAUNCHES } from "./launches";
import { MESSAGES, OVERLAPS } from "./peers";
import { OVERVIEW } from "./projects";
import { HEADLINES, SESSIONS } from "./sessions";
import { TASKS } from "./tasks";

/** Asks at once for what the first screen shows, so that it is drawn once. Only the sessions are worth waiting for. */
export async function readOpening(client: QueryClient): Promise<void> {
  const needed = [
    client.prefetchQuery(SESSIONS),
    client.prefetchQuery(OVERVIEW),
    client.prefetchQuery(HOSTS),
  ];
  client.prefetchQuery(HEADLINES);
  client.prefetchQuery(INBOX);
  client.prefetchQuery(ATTENTION);
  client.prefetchQuery(TASKS);
  client.prefetchQuery(HANDOFFS);
  client.prefetchQuery(LAUNCHES);
  client.prefetchQuery(LEASES);
  client.prefetchQuery(LANES);
  client.prefetchQuery(OVERLAPS);
  client.prefetchQuery(MESSAGES);
  client.prefetchQuery(FAULTS);
  await Promise.all(needed);
}
