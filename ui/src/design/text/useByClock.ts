import { useSyncExternalStore } from "react";
import { SECOND } from "./time";

const readers = new Set<() => void>();
let now = Date.now();

setInterval(() => {
  now = Date.now();
  for (const reader of readers) reader();
}, 30 * SECOND);

function subscribe(reader: () => void): () => void {
  readers.add(reader);
  return () => readers.delete(reader);
}

/** Something worked out from the time, twice a minute. Unlike `useNow`, it redraws only when the answer changes. */
export function useByClock<T extends string | number>(read: (now: number) => T): T {
  return useSyncExternalStore(subscribe, () => read(now));
}
