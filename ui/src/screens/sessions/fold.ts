import type { Session } from "../../bindings";
import { MINUTE } from "../../design/text/time";

const LINGERS = 10 * MINUTE;
const HISTORY_SHOWN = 6;

type Foldable = Pick<Session, "id" | "closed_at" | "predecessor" | "is_history"> &
  Partial<Pick<Session, "project">> & { is_unread?: boolean };

/** The sessions worth a place on screen: the live, those they took over from, the newly closed, the unread and the selected. */
export function unfolded<S extends Foldable>(
  sessions: readonly S[],
  selected: string | null,
  now: number,
): S[] {
  const succeeded = new Set(
    sessions.filter(({ closed_at }) => !closed_at).map(({ predecessor }) => predecessor),
  );
  const seen = sessions.filter(({ is_history }) => !is_history);
  const current = seen.filter(
    ({ id, closed_at, is_unread }) =>
      !closed_at || is_unread || now - Date.parse(closed_at) < LINGERS || succeeded.has(id),
  );
  const shown = new Set(current.length > 0 ? current : firstHistory(sessions, seen));
  return sessions.filter((session) => shown.has(session) || session.id === selected);
}

/** Until a project has had a session of its own, its newest history stands in for an empty screen. */
function firstHistory<S extends Foldable>(sessions: readonly S[], seen: readonly S[]): S[] {
  const watched = new Set(seen.map(({ project }) => project));
  const left = new Map<Foldable["project"], number>();
  return sessions.toReversed().filter(({ project }) => {
    const room = left.get(project) ?? HISTORY_SHOWN;
    left.set(project, room - 1);
    return room > 0 && !watched.has(project);
  });
}
