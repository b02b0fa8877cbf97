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
