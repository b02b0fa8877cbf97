import { expect, test } from "vitest";
import type { ApprovalState } from "../../bindings";
import { keepPlaces } from "./places";

const card = (id: string, minute: number, state: ApprovalState = "WAITING") => ({
  id,
  state,
  asked_at: `2026-03-01T12:0${minute}:00Z`,
});
const [a, b, c] = [card("a", 1), card("b", 2), card("c", 3)];

test("on opening, those who are waiting come first, oldest first", () => {
  const stale = card("stale", 0, "UNANSWERED");
  expect(keepPlaces([], { open: [b, stale, a], history: [] }, false)).toEqual([a, b, stale]);
});

test("on opening, a request whose time is running out comes before older ones", () => {
  const ticking = { ...card("ticking", 5), deadline: "2026-03-01T12:10:00Z" };
  expect(keepPlaces([], { open: [a, ticking], history: [] }, false)).toEqual([ticking, a]);
});

test("a card that arrives goes last, whatever order the backend sends", () => {
  expect(keepPlaces([b, c], { open: [a, c, b], history: [] }, false)).toEqual([b, c, a]);
});

test("a card that times out or is asked again keeps its place", () => {
  const again = card("a", 9, "UNANSWERED");
  expect(keepPlaces([a, b], { open: [b, again], history: [] }, false)).toEqual([again, b]);
});

test("a settled card holds its place until the pointer leaves", () => {
  const denied = card("a", 1, "DENIED");
  const inbox = { open: [b], history: [denied, card("older", 0, "USED")] };
  expect(keepPlaces([a, b], inbox, true)).toEqual([denied, b]);
  expect(keepPlaces([denied, b], inbox, false)).toEqual([b]);
});
