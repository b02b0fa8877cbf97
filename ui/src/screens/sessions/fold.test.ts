import { expect, test } from "vitest";
import { unfolded } from "./fold";

const NOW = Date.parse("2026-03-01T12:00:00Z");
const LONG_AGO = "2026-03-01T09:00:00Z";
const SESSIONS = [
  { id: "grandparent", closed_at: LONG_AGO, predecessor: null },
  { id: "parent", closed_at: LONG_AGO, predecessor: "grandparent" },
  { id: "live", closed_at: null, predecessor: "parent" },
  { id: "just closed", closed_at: "2026-03-01T11:58:00Z", predecessor: null },
];

test("old sessions fold away, except the one that a live session took over from", () => {
  expect(unfolded(SESSIONS, null, NOW).map(({ id }) => id)).toEqual(["parent", "live", "just closed"]);
});

test("the session being inspected never folds", () => {
  expect(unfolded(SESSIONS, "grandparent", NOW)).toEqual(SESSIONS);
});
