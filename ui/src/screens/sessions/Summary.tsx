import type { ReactElement } from "react";
import { KEYS } from "../../design/keys";
import { useKeys } from "../../design/useKeys";
import { isUnread } from "../../entities/session/status";
import type { TitledSession } from "../../estate/sessions";
import { useNavigation } from "../../navigation/place";
import { counts, nextOf } from "./counts";

/** The line that says whether anyone needs the owner. Pressing a count steps through those sessions. */
export function Summary({ sessions }: { sessions: TitledSession[] }): ReactElement {
  const { place, go } = useNavigation();
  function step(matching: TitledSession[]): void {
    const next = nextOf(sessions, matching, place.session);
    if (next) go({ session: next.id });
  }
  useKeys([KEYS.screens.nextUnread], () => {
    if (!document.querySelector("[role=dialog], [role=menu]")) step(sessions.filter(isUnread));
  });
  const parts = counts(sessions);
  return (
    <div className="summary" role="status" aria-label="Summary">
      {parts.length === 0 && <span className="faint">None running</span>}
      {parts.map(({ label, icon: Icon, tone, text, matching, key }) => (
        <button
          key={label}
          type="button"
          data-tone={tone}
          title={`Go to the next one${key ? ` (${key})` : ""}`}
          aria-keyshortcuts={key}
          onClick={() => step(matching)}
        >
          <Icon aria-hidden />
          {text}
        </button>
      ))}
    </div>
  );
}
