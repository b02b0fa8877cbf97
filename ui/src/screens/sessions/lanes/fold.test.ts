import { expect, test } from "vitest";
import { foldLanes } from "./fold";

const at = (minute: number): string => `2026-03-01T12:${minute}:00Z`;
const NOW = Date.parse(at(30));
const old = { started_at: at(10), ended_at: at(12) };
const recent = { started_at: at(11), ended_at: at(29) };
const running = { started_at: at(20), ended_at: null };

test("running and newly ended lanes show, and older ones fold even with room to spare", () => {
  expect(foldLanes([old, recent, running], 3, NOW)).toEqual({ shown: [running, recent], folded: [old] });
});

test("a finished lane never takes the slot of a running one", () => {
  expect(foldLanes([recent, running], 1, NOW)).toEqual({ shown: [running], folded: [recent] });
});
