import { Circle } from "lucide-react";
import { expect, test } from "vitest";
import type { Entry } from "./entry";
import { matching, resembling } from "./match";

const entry = (label: string, ...actions: string[]): Entry => ({
  label,
  icon: Circle,
  actions: actions.map((action) => entry(action)),
});
const [main, qa] = [entry("shop | MAIN", "Rename…"), entry("shop | QA", "Rename…", "Make MAIN")];
const found = (text: string, open?: Entry): string[] =>
  matching([entry("Settings"), main, qa], text, open).map(({ label, aside }) =>
    `${label} ${aside ?? ""}`.trim(),
  );

test("an action is found by its words and its subject's, in any order", () => {
  expect(found("qa ren")).toEqual(["Rename… shop | QA"]);
});

test("a subject's name alone finds the subject before any action", () => {
  expect(found("qa")).toEqual(["shop | QA"]);
  expect(found("main")).toEqual(["shop | MAIN", "Make MAIN shop | QA"]);
});

test("the subject in view comes first", () => {
  expect(found("rename", qa)).toEqual(["Rename… shop | QA", "Rename… shop | MAIN"]);
});

test("loose letters match no word, and only resemble one", () => {
  expect(found("stgs")).toEqual([]);
  expect(resembling([entry("Settings"), main], "stgs")).toMatchObject([{ label: "Settings" }]);
  expect(resembling([entry("Settings"), main], "zebra")).toEqual([]);
});

test("an action goes to the subject that is named most fully, whichever is in view", () => {
  const session = entry("shop | MAIN", "Set to Watch only");
  const all = [session, entry("shop-front", "Set to Watch only"), entry("shop", "Set to Watch only")];
  const first = (text: string): string | undefined => matching(all, text, session)[0]?.aside;
  expect(["watch only shop", "sho watch", "watch shop fr", "watch shop main", "watch"].map(first)).toEqual([
    "shop",
    "shop",
    "shop-front",
    "shop | MAIN",
    "shop | MAIN",
  ]);
});
