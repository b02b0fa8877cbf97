import { expect, test } from "vitest";
import type { Overlap } from "../../../bindings";
import { collisions, conversations, delegations, overlapping, successions } from "./links";

test("a handoff takes the place of the plain edge, and is complete only when it is", () => {
  const sessions = [
    { id: "b", predecessor: "a" },
    { id: "d", predecessor: "c" },
  ];
  const links = successions(sessions, [
    { source: "a", successor: "b", state: "COMPLETE" },
    { source: "c", successor: "d", state: "CANCELLED" },
    { source: "e", successor: "f", state: "ACKNOWLEDGED" },
    { source: "g", successor: null, state: "APPROVED" },
  ]);
  expect(links.map(({ from, kind, to }) => `${from} ${kind} ${to}`)).toEqual([
    "c succession d",
    "a handed b",
    "e handing f",
  ]);
});

test("an open task joins its receiver to its worker, under its id", () => {
  const task = { id: "T-1", standing: "RUNNING", receiver: "a", worker: "b" } as const;
  const others = [
    { ...task, id: "T-2" },
    { ...task, id: "T-3", standing: "DONE" as const },
    { ...task, receiver: null },
  ];
  expect(delegations([task, ...others])).toEqual([
    { kind: "delegated", from: "a", to: "b", text: "T-1, T-2" },
  ]);
});

test("only a card about a lease is a collision", () => {
  const card = { kind: "lease", session: "b", subject: "a" } as const;
  expect(collisions([card, card, { ...card, kind: "rotation", session: "c" }])).toEqual([
    { kind: "collision", from: "b", to: "a" },
  ]);
});

test("two sessions' messages are one edge, without the owner's or those that can't arrive", () => {
  expect(
    conversations([
      { from: "b", to: "a", state: "QUEUED" },
      { from: "a", to: "b", state: "DELIVERED" },
      { from: "a", to: "b", state: "UNDELIVERABLE" },
      { from: null, to: "a", state: "QUEUED" },
    ]),
  ).toEqual([{ kind: "message", from: "b", to: "a", text: "2 messages", detail: "1 not delivered yet" }]);
});

test("sessions on one file form a chain, and the selected one shows all of its overlaps", () => {
  const seen = (...sessions: [string, string]): Overlap => ({ kind: "seen", sessions, shared: ["src/a.rs"] });
  const all: Overlap[] = [
    seen("a", "b"),
    { ...seen("a", "b"), kind: "possible" },
    seen("a", "c"),
    seen("b", "c"),
  ];
  const drawn = (selected: string | null): string[] =>
    overlapping(all, selected).map(({ from, to }) => from + to);
  expect(drawn(null)).toEqual(["ab", "bc"]);
  expect(drawn("a")).toEqual(["ab", "ac", "bc"]);
});
