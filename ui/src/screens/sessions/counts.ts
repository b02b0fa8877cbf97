import type { Status } from "../../bindings";
import { STATUSES } from "./status";
import { endedRed, GATES, HEALTHS, type Look, nearLimit, pastLimit, type Standing } from "./vitals";

interface Tally extends Look {
  /** The label for more than one, where it differs. */
  several?: string;
  matches: (session: Standing) => boolean;
}

function ofStatus(status: Status): Tally {
  return { ...STATUSES[status], matches: (session) => session.status === status };
}

/** The most pressing first, since a narrow window drops the last. */
const TALLIES: Tally[] = [
  { ...ofStatus("BLOCKED"), several: "need you" },
  { ...GATES.RED, matches: endedRed },
  { ...HEALTHS.ROTATE_REQUIRED, several: "past their limits", matches: pastLimit },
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
