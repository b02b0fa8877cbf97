import type { ConversationHit, SnippetPart } from "../../bindings";
import type { Move } from "../../navigation/place";

export const hitKey = ({ session, lane, cursor, snippet }: ConversationHit): string =>
  `said ${session} ${lane} ${cursor} ${snippet[1]}`;

export function snippetOf({ snippet }: ConversationHit): SnippetPart[] {
  return snippet.map((text, index) => ({ text, matched: index === 1 }));
}

/** The conversation, opened at the hit. */
export function placeOfHit(hit: ConversationHit): Move {
  return {
    screen: "Sessions",
    within: hit.project,
    session: hit.session,
    found: hit,
    dialog: null,
    intent: ["tab Conversation"],
  };
}
