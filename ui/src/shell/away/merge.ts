import type { AwayOutcome, AwaySummary } from "../../bindings";
import { newestFirst } from "../../estate/gather";
import { OUTCOMES } from "./outcomes";

const inOrder = (times: string[]): string[] => times.toSorted((a, b) => Date.parse(a) - Date.parse(b));

/** Each host's summary, as one. */
export function merged(all: AwaySummary[]): AwaySummary | null {
  const [first, second] = all;
  if (!first || !second) return first ?? null;
  const groups = (Object.keys(OUTCOMES) as AwayOutcome[]).flatMap((outcome) => {
    const own = all.flatMap(({ groups }) => groups.filter((group) => group.outcome === outcome));
    const lines = newestFirst(
      own.map(({ lines }) => lines),
      ({ at }) => at,
    );
    return own.length > 0 ? [{ outcome, lines, has_more: own.some(({ has_more }) => has_more) }] : [];
  });
  return {
    since: inOrder(all.map(({ since }) => since))[0] ?? first.since,
    until: inOrder(all.map(({ until }) => until)).at(-1) ?? first.until,
    groups,
    spent: {
      counted_from: inOrder(all.map(({ spent }) => spent.counted_from))[0] ?? first.since,
      projects: all.flatMap(({ spent }) => spent.projects).sort((a, b) => b.tokens - a.tokens),
      unknown_sessions: all.reduce((sum, { spent }) => sum + spent.unknown_sessions, 0),
    },
  };
}
