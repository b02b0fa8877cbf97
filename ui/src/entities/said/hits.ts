import type { ConversationHit, SnippetPart } from "../../bindings";
import type { Place } from "../../navigation/place";

export const hitKey = ({ session, lane, cursor, snippet }: ConversationHit): string =>
  `said ${session} ${lane} ${cursor} ${snippet[1]}`;

export function snippetOf({ snippet }: ConversationHit): SnippetPart[] {
  return snippet.map((text, index) => ({ text, matched: index === 1 }));
}

/** The conversation, opened at the hit. */
export function placeOfHit(hit: ConversationHit, here: Place): Partial<Place> {
  return {
    screen: "Sessions",
    project: here.project && hit.project,
    session: hit.session,
    found: hit,
    dialog: null,
    intent: ["tab Conversation"],
  };
}
