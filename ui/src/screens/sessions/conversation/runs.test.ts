import { expect, test } from "vitest";
import type { Said, ToolCall } from "../../../bindings";
import { rowsOf, tally } from "./runs";

const PLAIN = { summary: "make", input: null, output: "", diff: null, has_failed: false, lane: null };
const call = (cursor: string, change: Partial<ToolCall> = {}): Said => ({
  cursor,
  at: null,
  part: { kind: "call", ...PLAIN, ...change },
});
const edit = (file: string): Partial<ToolCall> => ({ diff: `diff --git a/${file} b/${file}\n@@ -1 +1 @@\n` });

test("calls fold together between words, and a subagent stands alone", () => {
  const said: Said[] = [
    call("1", edit("a")),
    call("2", edit("a")),
    call("3", edit("b")),
    call("4", { ...edit("c"), has_failed: true }),
    { cursor: "5", at: null, part: { kind: "reply", text: "Next" } },
    call("6"),
    call("7", { lane: "explorer" }),
  ];
  const shown = rowsOf(said, new Map()).map((row) => ("calls" in row ? tally(row.calls) : row.said.cursor));
  expect(shown).toEqual(["4 calls, 2 files", "5", "1 call", "7"]);
});

test("a run is the same row after it has grown at both ends", () => {
  const keys = new Map<string, string>();
  const [before] = rowsOf([call("2")], keys);
  expect(rowsOf([call("1"), call("2"), call("3")], keys)).toMatchObject([{ key: before?.key }]);
});
