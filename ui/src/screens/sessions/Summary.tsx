import type { ReactElement } from "react";
import type { Session } from "../../bindings";
import { useNavigation } from "../../navigation/place";
import { counts } from "./counts";

/** The line that says whether anyone needs the owner. Pressing a count steps through those sessions. */
export function Summary({ sessions }: { sessions: Session[] }): ReactElement {
  const { place, go } = useNavigation();
  const parts = counts(sessions);
  return (
    <div className="summary" role="status" aria-label="Summary">
      {parts.length === 0 && <span className="faint">None running</span>}
      {parts.map(({ label, icon: Icon, tone, text, matching }) => {
        const next = matching[(matching.findIndex(({ id }) => id === place.session) + 1) % matching.length];
        return (
          <button
            key={label}
            type="button"
            data-tone={tone}
            title="Go to the next one"
            onClick={() => go({ session: next?.id ?? null })}
          >
            <Icon aria-hidden />
            {text}
          </button>
        );
      })}
    </div>
  );
}
