import { expect, test } from "vitest";
import { revealInvisible } from "./invisible";

function shown(text: string): string {
  return revealInvisible(text)
    .map((run) => (run.invisible ? `[${run.text}]` : run.text))
    .join("");
}

test.each([
  ["a bidi override", "rm \u202etxt.a", "rm [U+202E]txt.a"],
  ["a bidi isolate", "\u2066a\u2069", "[U+2066]a[U+2069]"],
  ["a zero-width space", "ma\u200bin", "ma[U+200B]in"],
  ["a no-break space", "rm a\u00a0b", "rm a[U+00A0]b"],
  ["a carriage return", "rm -r x\rls", "rm -r x[U+000D]ls"],
  ["a terminal escape", "\u001b[2K", "[U+001B][2K"],
  ["a line separator", "a\u2028b", "a[U+2028]b"],
  ["a Hangul filler", "a\u3164", "a[U+3164]"],
  ["a tag character", "a\u{e0041}b", "a[U+E0041]b"],
])("%s is shown by its code point", (_, text, expected) => {
  expect(shown(text)).toBe(expected);
});

test("ordinary text is left as it is", () => {
  const text = "git commit -m 'café 日本語 🚢'\n\tgit push";
  expect(revealInvisible(text)).toEqual([{ offset: 0, text, invisible: false }]);
});
