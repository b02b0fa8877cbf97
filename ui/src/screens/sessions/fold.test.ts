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

test("the newest history shows only until its project has had a session of its own", () => {
  const history = Array.from({ length: 20 }, (_, index) => ({
    id: `past ${index}`,
    project: "shop",
    closed_at: LONG_AGO,
    predecessor: null,
    is_history: true,
  }));
  const closed = { id: "closed", project: "shop", closed_at: LONG_AGO, predecessor: null, is_history: false };
  const elsewhere = { ...closed, project: "till" };
  expect(unfolded([...history, elsewhere], null, NOW)).toEqual(history.slice(-6));
  expect(unfolded([...history, closed], null, NOW)).toEqual([]);
  const live = { ...elsewhere, closed_at: null };
  expect(unfolded([...history, live], null, NOW)).toEqual([live]);
});
