import { MessagesSquare } from "lucide-react";
import type { ReactElement } from "react";
import { Ago } from "../../../design/Ago";
import { Failure } from "../../../design/Failure";
import { stepByArrow } from "../../../design/focus";
import { Section } from "../../../design/Section";
import { Verbatim } from "../../../design/Verbatim";
import { Unanswered } from "../../../entities/host/Unanswered";
import { hitKey, placeOfHit, snippetOf } from "../../../entities/said/hits";
import { useConversationSearch } from "../../../estate/conversation";
import { withHost } from "../../../estate/hosts";
import { useSessions } from "../../../estate/sessions";
import { useNavigation } from "../../../navigation/place";
import { Snippet } from "./Snippet";

interface SaidResultsProps {
  text: string;
  /** The id of the one project to search; by default all are. */
  project?: string | null;
}

/** Where `text` was said in a conversation. */
export function SaidResults({ text, project = null }: SaidResultsProps): ReactElement | null {
  const { hits, isCut, state, gaps, error } = useConversationSearch(text, project);
  const { go } = useNavigation();
  const sessions = useSessions().data;
  if (state === "idle") return null;
  return (
    <Section title="In conversations" about="The exact phrase, newest sessions first">
      <Failure error={error} />
      <Unanswered gaps={gaps} />
      {hits.length === 0 && !error && (
        <p className="hits-none" role="status">
          {state === "searching" ? "Searching…" : "No conversation has this phrase."}
        </p>
      )}
      {hits.length > 0 && (
        <div className="hits">
          <ul className="panel">
            {hits.map((hit) => (
              <li key={hitKey(hit)}>
                <button
                  type="button"
                  className="hit"
                  onClick={() => go(placeOfHit(hit))}
                  onKeyDown={(event) => stepByArrow(event, "section", ".hit")}
                >
                  <MessagesSquare aria-hidden />
                  <span className="hit-snippet">
                    <Snippet parts={snippetOf(hit)} />
                  </span>
                  {hit.at && <Ago at={hit.at} />}
                  <small className="truncate">
                    <Verbatim
                      text={withHost(
                        sessions?.find(({ id }) => id === hit.session)?.title ?? "An older session",
                        hit.session,
                      )}
                    />
                    {hit.lane !== null && " · a subagent"}
                  </small>
                </button>
              </li>
            ))}
            {isCut && (
              <li className="hits-more">
                <p>Older matches are left out. Lengthen the phrase to find them.</p>
              </li>
            )}
          </ul>
        </div>
      )}
    </Section>
  );
}
