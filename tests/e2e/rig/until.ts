import { setTimeout as pause } from "node:timers/promises";

type Absent = undefined | null | false;

/** Polls `probe` until it yields something. An error counts as "not yet", and is reported on timeout. */
export async function until<T>(
  what: string,
  probe: () => T | Absent | Promise<T | Absent>,
  timeoutMs = 45_000,
): Promise<T> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    let cause: unknown;
    try {
      const found = await probe();
      if (found !== undefined && found !== null && found !== false) return found;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${what}`, { cause });
    await pause(100);
  }
}
