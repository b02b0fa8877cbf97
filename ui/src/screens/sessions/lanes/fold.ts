import type { Lane } from "../../../bindings";
import { MINUTE } from "../../../design/text/time";

const LINGERS = 5 * MINUTE;

type Foldable = Pick<Lane, "started_at" | "ended_at">;

/** Running lanes first, oldest first, then the others from the last to end. */
export function liveFirst<L extends Foldable>(lanes: readonly L[]): L[] {
  return lanes.toSorted((a, b) => {
    if (a.ended_at && b.ended_at) return Date.parse(b.ended_at) - Date.parse(a.ended_at);
    return Number(!b.ended_at) - Number(!a.ended_at) || Date.parse(a.started_at) - Date.parse(b.started_at);
  });
}

/** Which of a session's lanes get one of its `slots`: the running, then the newly ended. */
export function foldLanes<L extends Foldable>(
  lanes: readonly L[],
  slots: number,
  now: number,
): { shown: L[]; folded: L[] } {
  const ordered = liveFirst(lanes);
  const shown = ordered
    .filter(({ ended_at }) => !ended_at || now - Date.parse(ended_at) < LINGERS)
    .slice(0, slots);
  return { shown, folded: ordered.slice(shown.length) };
}
