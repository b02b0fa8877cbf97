import type { ReactElement } from "react";
import type { Session } from "../../../bindings";
import { Fact, Facts } from "../../../design/Facts";
import { fullTime } from "../../../design/text/time";
import { tokensSpent } from "../../../design/text/tokens";

const UNSEEN = ["Health", "Context", "Checks", "Changes"];

/** Stands in for the state of a session that is known only from its transcript. */
export function HistoryPanel({ session }: { session: Session }): ReactElement {
  const unknown = <span className="faint">Unknown</span>;
  return (
    <div className="state-panel">
      <p className="faint">
        Watchbill did not see this session run, and has read only its folder, times and spend. Resume it, and
        it is watched like any other.
      </p>
      <Facts>
        <Fact label="Last active">{fullTime(session.last_seen_at)}</Fact>
        <Fact label="Spent">{tokensSpent(session.vitals.tokens)}</Fact>
        {UNSEEN.map((label) => (
          <Fact key={label} label={label}>
            {unknown}
          </Fact>
        ))}
      </Facts>
    </div>
  );
}
