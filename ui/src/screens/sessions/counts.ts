import type { Status } from "../../bindings";
import { KEYS } from "../../design/keys";
import type { Look } from "../../design/look";
import { NOT_REACHABLE } from "../../entities/host/reach";
import { isUnread, type Readable, STATUSES, UNREAD } from "../../entities/session/status";
import { AT_USAGE_LIMIT, stopOf } from "../../entities/session/stop";
import { endedRed, GATES, HEALTHS, nearLimit, pastLimit, type Standing } from "../../entities/session/vitals";

interface Tally extends Look {
  /** The label for more than one, where it differs. */
  several?: string;
  /** The key that steps through them. */
  key?: string;
  matches: (session: Standing & Readable) => boolean;
}

function isStopped(session: Standing): boolean {
  return (session.status === "IDLE" || session.status === "UNKNOWN") && stopOf(session) !== null;
}

function ofStatus(status: Status): Tally {
  return {
    ...STATUSES[status],
    matches: (session) =>
      session.status === status && !session.unreachable_since && !isStopped(session) && !isUnread(session),
  };
}

/** The most pressing first, since a narrow window drops the last. */
const TALLIES: Tally[] = [
  { ...ofStatus("BLOCKED"), several: "need you" },
  {
    ...NOT_REACHABLE,
    matches: ({ status, unreachable_since }) => status !== "CLOSED" && Boolean(unreachable_since),
  },
  { ...GATES.RED, matches: endedRed },
  { ...HEALTHS.ROTATE_REQUIRED, several: "past their limits", matches: pastLimit },
  { ...AT_USAGE_LIMIT, label: "Stopped by a usage limit", matches: isStopped },
  { ...UNREAD, label: "Unread", key: KEYS.screens.nextUnread.chords[0], matches: isUnread },
  { ...HEALTHS.WARNING, several: "near their limits", matches: nearLimit },
  ofStatus("ACTIVE"),
  ofStatus("IDLE"),
  ofStatus("UNKNOWN"),
];

/** The parts of the summary line, each with the sessions that it counts. */
export function counts<S extends Standing & Readable>(
  sessions: S[],
): (Look & { text: string; key?: string; matching: S[] })[] {
  return TALLIES.flatMap(({ matches, several, ...look }) => {
    const matching = sessions.filter(matches);
    const words = (matching.length > 1 && several) || look.label.toLowerCase();
    return matching.length > 0 ? [{ ...look, text: `${matching.length} ${words}`, matching }] : [];
  });
}

/** The first of `matching` after the selected session, which may itself have stopped matching, and then round again. */
export function nextOf<S extends { id: string }>(
  all: S[],
  matching: S[],
  selected: string | null,
): S | undefined {
  const after = all.slice(all.findIndex(({ id }) => id === selected) + 1);
  return after.find((session) => matching.includes(session)) ?? matching[0];
}
