import { expect, test } from "vitest";
import { collisions, delegations, successions } from "./links";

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
