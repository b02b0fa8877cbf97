// A stretch is the pages of a conversation that have been read, joined into one.

import type { ConversationPage, PageAt, Said } from "../bindings";

export type Read = (at: PageAt) => Promise<ConversationPage>;

/** If more than this has been said since the last look, the stretch starts afresh. */
const MOST_PAGES_TO_CATCH_UP = 8;

const cursorsOf = (said: Said[]): Set<string> => new Set(said.map(({ cursor }) => cursor));

/** Where both have the same thing, the later page has the newer copy. */
export function joined(earlier: ConversationPage, later: ConversationPage): ConversationPage {
  const repeated = cursorsOf(later.said);
  const said = [...earlier.said.filter(({ cursor }) => !repeated.has(cursor)), ...later.said];
  return { said, older: earlier.older, newer: later.newer };
}

/** The end of the conversation, back to where it meets what is held. */
export async function readEnd(read: Read, held: Said[]): Promise<ConversationPage> {
  const known = cursorsOf(held);
  let end = await read({ at: "end" });
  for (let pages = 1; pages < MOST_PAGES_TO_CATCH_UP && known.size > 0 && end.older !== null; pages++) {
    if (end.said.some(({ cursor }) => known.has(cursor))) break;
    end = joined(await read({ at: "before", cursor: end.older }), end);
  }
  return end;
}

/** The end replaces all from where the two meet. If they never do, the record was rewritten, and only the end is true. */
export function withEnd(held: ConversationPage, end: ConversationPage): ConversationPage {
  const fresh = cursorsOf(end.said);
  const meeting = held.said.findIndex(({ cursor }) => fresh.has(cursor));
  if (meeting <= 0 || end.older === null) return end;
  return joined({ ...held, said: held.said.slice(0, meeting) }, end);
}

/** The newest call that has no output yet, and is too far back for the end to bring it. */
export function leftRunning(held: Said[], end: Said[]): Said | undefined {
  const fresh = cursorsOf(end);
  return held.findLast(
    ({ cursor, part }) => part.kind === "call" && part.output === null && !fresh.has(cursor),
  );
}

export function withCopies(held: ConversationPage, copies: Said[]): ConversationPage {
  const newer = new Map(copies.map((said) => [said.cursor, said]));
  return { ...held, said: held.said.map((said) => newer.get(said.cursor) ?? said) };
}
