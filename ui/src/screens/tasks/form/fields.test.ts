import { expect, test } from "vitest";
import { draftOf, gapIn, looksLikeList, readTyped, typedOf, unreadable } from "./fields";

test("every missing field is named", () => {
  expect(gapIn({ outcome: " \n" }, ["outcome", "verifier"])).toBe("Still missing: Outcome, Verifier");
  expect(gapIn({ outcome: "Prices are rounded" }, ["outcome"])).toBe(false);
});

test("a stored task comes back from the form as it went in", () => {
  const model = { name: "opus", effort: "high", budget: 9000, may_raise: "receiver" };
  const stored = {
    outcome: "A\nB",
    scope: ["a", "b"],
    review: true,
    timeout_seconds: 5,
    harness: "codex",
    model,
  };
  expect(draftOf(typedOf(stored))).toMatchObject(stored);
  expect(draftOf(typedOf({ review: false, model: { budget: null } }))).toMatchObject({
    review: false,
    model: { budget: null },
  });
});

test("a pasted list is told from an outcome that holds one", () => {
  const pasted = ["# Today\r\n1. One\r\n2. Two", "- [ ] One\n- [ ] Two", "Mend these:\n- a\n- b", "- One"];
  expect(pasted.map(looksLikeList)).toEqual([true, true, false, false]);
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
