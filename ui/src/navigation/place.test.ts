import { expect, test } from "vitest";
import { moved, type Place } from "./place";

const at = (project: string | null): Place => ({
  screen: "Inbox",
  project,
  lastProject: project,
  sessionsView: "graph",
  session: null,
  item: null,
  dialog: null,
  intent: null,
});

test("a move changes the project in view only if that would hide where it leads", () => {
  const after = (project: string | null): string | null =>
    moved(at(project), { screen: "Tasks", within: "shop" }).project;
  expect([null, "shop", "till"].map(after)).toEqual([null, "shop", "shop"]);
});

test("the project last chosen outlasts a return to all of them", () => {
  expect(moved(moved(at(null), { project: "till" }), { project: null }).lastProject).toBe("till");
});
