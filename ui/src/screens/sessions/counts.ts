import type { Status } from "../../bindings";
import type { Look } from "../../design/look";
import { STATUSES } from "../../entities/session/status";
import { AT_USAGE_LIMIT, stopOf } from "../../entities/session/stop";
import { endedRed, GATES, HEALTHS, nearLimit, pastLimit, type Standing } from "../../entities/session/vitals";

interface Tally extends Look {
  /** The label for more than one, where it differs. */
  several?: string;
  matches: (session: Standing) => boolean;
}

function isStopped(session: Standing): boolean {
  return (session.status === "IDLE" || session.status === "UNKNOWN") && stopOf(session) !== null;
}

function ofStatus(status: Status): Tally {
  return { ...STATUSES[status], matches: (session) => session.status === status && !isStopped(session) };
}

/** The most pressing first, since a narrow window drops the last. */
const TALLIES: Tally[] = [
  { ...ofStatus("BLOCKED"), several: "need you" },
  { ...GATES.RED, matches: endedRed },
  { ...HEALTHS.ROTATE_REQUIRED, several: "past their limits", matches: pastLimit },
  { ...AT_USAGE_LIMIT, label: "Stopped by a usage limit", matches: isStopped },
  { ...HEALTHS.WARNING, several: "near their limits", matches: nearLimit },
  ofStatus("ACTIVE"),
  ofStatus("IDLE"),
  ofStatus("UNKNOWN"),
];

/** The parts of the summary line, each with the sessions that it counts. */
export function counts<S extends Standing>(sessions: S[]): (Look & { text: string; matching: S[] })[] {
  return TALLIES.flatMap(({ matches, several, ...look }) => {
    const matching = sessions.filter(matches);
    const words = (matching.length > 1 && several) || look.label.toLowerCase();
    return matching.length > 0 ? [{ ...look, text: `${matching.length} ${words}`, matching }] : [];
  });
}
