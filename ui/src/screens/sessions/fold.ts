import type { Session } from "../../bindings";
import { MINUTE } from "../../text/time";

const LINGERS = 10 * MINUTE;

type Foldable = Pick<Session, "id" | "closed_at" | "predecessor">;

/** The sessions worth a place on screen: the live, those they took over from, the newly closed, and the selected. */
export function unfolded<S extends Foldable>(
  sessions: readonly S[],
  selected: string | null,
  now: number,
): S[] {
  const succeeded = new Set(
    sessions.filter(({ closed_at }) => !closed_at).map(({ predecessor }) => predecessor),
  );
  return sessions.filter(
    ({ id, closed_at }) =>
      !closed_at || now - Date.parse(closed_at) < LINGERS || succeeded.has(id) || id === selected,
  );
}
