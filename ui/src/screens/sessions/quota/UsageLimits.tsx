import type { ReactElement } from "react";
import type { Session, UsageLimit } from "../../../bindings";
import { useNow } from "../../../design/text/useNow";
import { hasPassed, resetInWords } from "../../../entities/session/stop";

const HOUR = 60;
const DAY = 24 * HOUR;

/** How much of each of the account's limits was used at this session's last reply. */
export function UsageLimits({ session: { quota } }: { session: Session }): ReactElement {
  const now = useNow();
  if (quota?.limits.state !== "KNOWN") return <span className="faint">Unknown: none were reported</span>;
  return (
    <>
      {quota.limits.value.map((limit) => (
        <p key={`${limit.minutes} ${limit.resets_at}`}>
          {period(limit)}: {hasPassed(limit.resets_at, now) ? "unknown" : `${limit.used_percent}% used`}
          <br />
          <span className="faint">{resetInWords(limit.resets_at, now)}</span>
        </p>
      ))}
    </>
  );
}

function period({ minutes }: UsageLimit): string {
  if (minutes === null) return "Limit";
  if (minutes % DAY === 0) return `${minutes / DAY}-day limit`;
  return minutes % HOUR === 0 ? `${minutes / HOUR}-hour limit` : `${minutes}-minute limit`;
}
