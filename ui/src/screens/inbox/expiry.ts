import type { Saved } from "../../bindings";

/** Its state says so only once the work has been deleted, which can be later. */
export function hasExpired({ state, expires_at }: Saved): boolean {
  return state === "EXPIRED" || Date.parse(expires_at) <= Date.now();
}
