import { expect, test } from "vitest";
import next from "../../../../src-tauri/core/src/rules/next.rs?raw";
import { ACTIONS } from "./actions";

test("the board ranks actions as `watchbill status` does", () => {
  const declared = /^ {4}Action \{([^}]+)\}/m.exec(next)?.[1] ?? "";
  expect(Object.keys(ACTIONS)).toEqual([...declared.matchAll(/"(\w+)"/g)].map(([, word]) => word));
});
