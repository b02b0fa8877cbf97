import { expect, test } from "vitest";
import type { AwayLine, AwayOutcome, AwaySummary } from "../../bindings";
import { merged } from "./merge";

const at = (hour: number): string => `2026-03-01T${hour}:00:00Z`;

function summary(since: number, ...lines: Array<[AwayOutcome, number]>): AwaySummary {
  return {
    since: at(since),
    until: at(since + 5),
    groups: lines.map(([outcome, hour]) => ({
      outcome,
      lines: [{ at: at(hour) } as AwayLine],
      has_more: hour === 14,
    })),
    spent: { counted_from: at(since), projects: [], unknown_sessions: 1 },
  };
}

test("what happened on each host is told as one, the worst and then the newest first", () => {
  expect(merged([summary(11, ["finished", 12]), summary(10, ["failed", 13], ["finished", 14])])).toEqual({
    since: at(10),
    until: at(16),
    groups: [
      { outcome: "failed", lines: [{ at: at(13) }], has_more: false },
      { outcome: "finished", lines: [{ at: at(14) }, { at: at(12) }], has_more: true },
    ],
    spent: { counted_from: at(10), projects: [], unknown_sessions: 2 },
  });
  expect(merged([])).toBeNull();
});
