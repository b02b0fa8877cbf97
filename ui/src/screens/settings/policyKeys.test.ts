import { expect, test } from "vitest";
import policy from "../../../../src-tauri/core/src/policy/mod.rs?raw";
import spend from "../../../../src-tauri/core/src/spend.rs?raw";
import { CACHE_READ_PRICES, LIST_PRICES, POLICY_KEYS } from "./policyKeys";

test("the reference names every key that a policy takes", () => {
  const named = POLICY_KEYS.flatMap(({ table, keys }) =>
    [table, ...keys.map(([name]) => name)].join(" ").split(/\W+/),
  );
  const fields = [...policy.matchAll(/^ {4}pub (\w+):/gm)].map(([, name]) => name);
  expect(fields).toContain("max_blocks");
  expect(named).toEqual(expect.arrayContaining(fields));
});

test("the prices shown are the prices used", () => {
  const used = [...spend.matchAll(/^ {4}\("(.+)", ([\d.]+), ([\d.]+)\),$/gm)];
  expect(LIST_PRICES).toEqual(used.map(([, model, input, output]) => [model, Number(input), Number(output)]));
  const reads = [...spend.matchAll(/\("(claude-[\w-]+)", ([\d.]+)\)/g)];
  expect(CACHE_READ_PRICES).toEqual(
    Object.fromEntries(reads.map(([, model, read]) => [model, Number(read)])),
  );
});
