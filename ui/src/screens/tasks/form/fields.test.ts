import { expect, test } from "vitest";
import { draftOf, missing, readTyped, unreadable } from "./fields";

test("every missing field is named", () => {
  expect(missing({ title: "Round prices", scope: " \n" })).toEqual(["Outcome", "Scope", "Verifier"]);
});

test("a number that can't be read is named, and never taken for none", () => {
  expect(draftOf({ budget: "200,000" }).model?.budget).toBe(200_000);
  expect(unreadable({ budget: "200k", timeout_seconds: "1,5" })).toEqual(["timeout_seconds", "budget"]);
  expect(unreadable({ budget: "99999999999", timeout_seconds: " " })).toEqual(["budget"]);
});

test("a model's name is sent only while its field is in view", () => {
  expect(draftOf({ policy: "EXTENDED", name: "opus" }).model?.name).toBe("opus");
  expect(draftOf({ policy: "", name: "opus" }).model?.name).toBe("");
});

test("a damaged draft opens as an empty form", () => {
  expect(["", "{", "null", '{"title":7}'].map(readTyped)).toEqual([{}, {}, {}, {}]);
});
