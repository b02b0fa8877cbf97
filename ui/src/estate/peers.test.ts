import { expect, test } from "vitest";
import { sentOnce } from "./peers";

test("a message between hosts is one edge, between the ids that the window knows", () => {
  const kept: Array<[project: string, from: string, to: string]> = [
    ["p", "near", "far@a"],
    ["q@a", "near@owners-machine@a", "far@a"],
    ["q@a", "far@a", "near@owners-machine@a"],
    ["p", "far@a", "near"],
    ["q@a", "far@a", "other@b@a"],
    ["r@b", "far@a@b", "other@b"],
    ["q@a", "far@a", "beside@a"],
  ];
  const edges = sentOnce(kept.map(([project, from, to]) => ({ project, from, to, state: "DELIVERED" })));
  expect(edges.map(({ from, to }) => `${from} ${to}`)).toEqual([
    "near far@a",
    "far@a near",
    "far@a other@b",
    "far@a beside@a",
  ]);
});
