import { expect, test } from "vitest";
import { holds, type Line, likeness, linesOf, replyText } from "./comments";

/** A new file with these lines. */
const file = (...lines: string[]): ReturnType<typeof linesOf> =>
  linesOf(
    `diff --git a/a.js b/a.js\n--- /dev/null\n+++ b/a.js\n@@ -0,0 +1,${lines.length} @@\n+${lines.join("\n+")}\n`,
  );
const second = file("one", "}", "three").get("new 2 a.js") as Line;

test("a comment stays only on the very line that it was made on", () => {
  expect(holds(file("one", "}", "three", "four"), second)).toBe(true);
  expect(holds(file("ONE", "}", "three"), second)).toBe(true);
  expect(holds(file("one", "};", "three"), second)).toBe(false);
  expect(holds(file("zero", "one", "}", "three"), second)).toBe(false);
  expect(holds(file("other", "}", "one", "}", "three"), second)).toBe(false);
});

test("a line that has moved is offered only if no other reads the same", () => {
  expect(likeness(file("zero", "one", "}"), second)?.number).toBe(3);
  expect(likeness(file("}", "one", "}"), second)).toBeUndefined();
});

test("the reply names each file and line, quotes it, and says which have changed", () => {
  const removed: Line = { ...second, path: "b.js", side: "old", number: 7, text: "check()" };
  const comments = [
    { line: second, words: "Close it\nlater " },
    { line: removed, words: "Keep this" },
  ];
  expect(replyText("Nearly.", comments, (line) => line === removed)).toBe(`Nearly.

My comments on your changes. The line after each ">" is quoted from the file.

a.js, line 2:
> }
Close it
later

b.js, removed line 7 (as it was when I commented; it may have changed or moved since):
> check()
Keep this`);
});
