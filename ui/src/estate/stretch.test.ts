import { expect, test } from "vitest";
import type { ConversationPage, Said } from "../bindings";
import { leftRunning, type Read, readEnd, withCopies, withEnd } from "./stretch";

const words = (cursor: string): Said => ({ cursor, at: null, part: { kind: "reply", text: cursor } });
const call = (cursor: string, output: string | null): Said => ({
  cursor,
  at: null,
  part: { kind: "call", summary: "make", input: null, output, diff: null, has_failed: false, lane: null },
});
const record = (letters: string): Said[] => [...letters].map(words);

/** Reads backwards, two things to a page. */
function reader(all: Said[]): Read {
  return async (at) => {
    const to = at.at === "end" ? all.length : Number(at.cursor);
    const from = Math.max(0, to - 2);
    return { said: all.slice(from, to), older: from > 0 ? String(from) : null, newer: null };
  };
}

async function refreshed(held: Said[], now: Said[]): Promise<ConversationPage> {
  return withEnd({ said: held, older: null, newer: null }, await readEnd(reader(now), held));
}

test.each([
  ["nothing new", "abcd", "abcd"],
  ["one more", "abcd", "abcde"],
  ["several pages more", "abc", "abcdefghij"],
  ["cut short", "abcdef", "abcd"],
  ["rewritten", "abcd", "vwxyz"],
  ["emptied", "abcd", ""],
])("what is held follows the record: %s", async (_, held, now) => {
  expect(await refreshed(record(held), record(now))).toEqual({ said: record(now), older: null, newer: null });
});

test("after a flood it starts afresh, and leaves no hidden gap", async () => {
  const now = record("abcdefghijklmnopqrstuvwxyz");
  expect(await refreshed(record("ab"), now)).toEqual({ said: now.slice(10), older: "10", newer: null });
});

test("a running call gets its output in place", async () => {
  const now = [...record("ab"), call("c", "ok"), words("d")];
  expect((await refreshed([...record("ab"), call("c", null)], now)).said).toEqual(now);
});

test("so does one that the end has left behind", () => {
  const said = [call("a", null), ...record("bc")];
  expect(leftRunning(said, record("bc"))?.cursor).toBe("a");
  const mended = withCopies({ said, older: null, newer: null }, [words("z"), call("a", "ok")]);
  expect(mended.said).toEqual([call("a", "ok"), ...record("bc")]);
});
