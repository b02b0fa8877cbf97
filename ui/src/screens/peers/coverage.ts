import type { Coverage } from "../../bindings";
import { plural } from "../../design/text/plural";

/** What a list of `shown` peers covers, and then what it can't speak for. */
export function coverageInWords(coverage: Coverage, shown: number, isFiltered: boolean): [string, string] {
  const { examined, matched, unclassified, unknown, older } = coverage;
  const sessions = plural(examined, "session");
  const found = isFiltered
    ? `${matched} of ${sessions} ${matched === 1 ? "matches" : "match"}`
    : `${sessions} examined`;
  const gaps = [
    matched > shown && `${matched - shown} not shown yet`,
    unclassified > 0 && `${unclassified} published no area, topic or tags`,
    unknown > 0 && `${unknown} not known to be running`,
    older > 0 && `${older} closed too long ago to examine`,
  ];
  return [found, gaps.filter(Boolean).join(" · ")];
}
