import { expect, test } from "vitest";
import { policyTables } from "./policyTables";

test("every key has a meaning, and each shape of table is named as TOML writes it", () => {
  const tables = policyTables();
  const rows = tables.flatMap(({ name, rows }) => rows.map((row) => [name, ...row]));
  expect([...tables.map(({ about }) => about), ...rows.flat()]).not.toContain("");
  expect(rows.map((row) => row.slice(0, 3).join(" "))).toEqual(
    expect.arrayContaining([
      'one_writer one_writer "file"',
      "[completion] max_blocks 2",
      "[[checks]] run required",
      "[[tools]] safer none",
      "[models] any role none",
      '[prices."model"] cache_read 0.1 × input',
    ]),
  );
});
