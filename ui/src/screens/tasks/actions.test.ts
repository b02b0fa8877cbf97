import { expect, test } from "vitest";
import recovery from "../../../../src-tauri/core/src/task/recovery.rs?raw";
import { ACTIONS } from "./actions";

test("the board ranks actions as `watchbill status` does", () => {
  const declared = /^ {4}Action \{([^}]+)\}/m.exec(recovery)?.[1] ?? "";
  expect(Object.keys(ACTIONS)).toEqual([...declared.matchAll(/"(\w+)"/g)].map(([, word]) => word));
});
