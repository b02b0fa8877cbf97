import { Command } from "cmdk";
import { MessagesSquare } from "lucide-react";
import type { ReactElement } from "react";
import { Verbatim } from "../../design/Verbatim";
import { HostBadge } from "../../entities/host/HostBadge";
import { hitKey, placeOfHit, snippetOf } from "../../entities/said/hits";
import type { Found } from "../../estate/conversation";
import { useSessions } from "../../estate/sessions";
import { useNavigation } from "../../navigation/place";
import { Snippet } from "../../screens/peers/search/Snippet";

/** A row is one line, so little may come before the phrase. */
const LEAD = 28;

/** Where the palette's text was said in a conversation. */
export function SaidRows({ found: { hits, isCut } }: { found: Found }): ReactElement | null {
  const { go } = useNavigation();
  const sessions = useSessions().data;
  if (hits.length === 0) return null;
  return (
    <Command.Group heading={isCut ? "In conversations: the newest matches" : "In conversations"}>
      {hits.map((hit) => {
        const [before, phrase, after] = hit.snippet;
        const letters = [...before];
        const lead = letters.length > LEAD ? `…${letters.slice(-LEAD).join("")}` : before;
        return (
          <Command.Item key={hitKey(hit)} value={hitKey(hit)} onSelect={() => go(placeOfHit(hit))}>
            <MessagesSquare aria-hidden />
            <span className="truncate spacer">
              <Snippet parts={snippetOf({ ...hit, snippet: [lead, phrase, after] })} />
            </span>
            <HostBadge of={hit.session} />
            <span className="truncate palette-aside">
              <Verbatim text={sessions?.find(({ id }) => id === hit.session)?.title ?? "An older session"} />
            </span>
          </Command.Item>
        );
      })}
    </Command.Group>
  );
}
