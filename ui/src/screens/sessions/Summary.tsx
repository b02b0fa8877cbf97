import type { ReactElement } from "react";
import type { Session, Status } from "../../bindings";
import { useNavigation } from "../../shell/place";
import { STATUSES } from "./status";

const COUNTED: Status[] = ["BLOCKED", "ACTIVE", "IDLE", "UNKNOWN"];

/** The line that says whether anyone needs the owner. Pressing a count steps through those sessions. */
export function Summary({ sessions }: { sessions: Session[] }): ReactElement {
  const { place, go } = useNavigation();
  const counts = COUNTED.map((status) => ({
    status,
    matching: sessions.filter((session) => session.status === status),
  })).filter(({ matching }) => matching.length > 0);
  return (
    <div className="summary" role="status" aria-label="Summary">
      {counts.length === 0 && <span className="faint">None running</span>}
      {counts.map(({ status, matching }) => {
        const { icon: Icon, label, tone } = STATUSES[status];
        const next = matching[(matching.findIndex(({ id }) => id === place.session) + 1) % matching.length];
        return (
          <button
            key={status}
            type="button"
            data-tone={tone}
            title="Go to the next one"
            onClick={() => go({ session: next?.id ?? null })}
          >
            <Icon aria-hidden />
            {matching.length} {status === "BLOCKED" && matching.length > 1 ? "need you" : label.toLowerCase()}
          </button>
        );
      })}
    </div>
  );
}
