import { expect, test } from "vitest";
import policy from "../../../../src-tauri/core/src/policy/mod.rs?raw";
import { POLICY_KEYS } from "./policyKeys";

test("the reference names every key that a policy takes", () => {
  const named = POLICY_KEYS.flatMap(({ table, keys }) =>
    [table, ...keys.map(([name]) => name)].join(" ").split(/\W+/),
  );
  const fields = [...policy.matchAll(/^ {4}pub (\w+):/gm)].map(([, name]) => name);
  expect(fields).toContain("max_blocks");
  expect(named).toEqual(expect.arrayContaining(fields));
});
