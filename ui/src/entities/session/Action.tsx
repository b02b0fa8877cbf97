import type { ReactElement } from "react";
import type { Session } from "../../bindings";
import { ago, since } from "../../design/text/time";
import { useByClock } from "../../design/text/useByClock";
import { Verbatim } from "../../design/Verbatim";
import { isUnread, type Reach, statusLabel } from "./status";
import { resetInWords, stopOf } from "./stop";
import { RELEASES } from "./vitals";

/** What a session is doing, on one line, or else how long it has been as it is. */
export function Action({ session }: { session: Session & Reach }): ReactElement | null {
  const length = useByClock((now) => (session.action ? "" : howLong(session, now)));
  const stop = stopOf(session);
  const reset = useByClock((now) => (stop ? resetInWords(stop.resets_at, now) : ""));
  if (session.unreachable_since) return null;
  if (stop && !session.action) {
    return (
      <span className="truncate faint" title={`Stopped by a usage limit: ${reset}`}>
        {session.status === "CLOSED" ? `usage limit: ${reset}` : reset}
      </span>
    );
  }
  if (!session.action) {
    // That nothing is left running goes without saying, and so does a harness's never telling.
    const isNews = session.release === "NOT_RELEASED" || session.release === "UNKNOWN";
    const release = session.release && isNews ? RELEASES[session.release] : null;
    const ending = session.status === "CLOSED" && isUnread(session) && statusLabel(session);
    const text = [ending, release?.label, length].filter(Boolean).join(" · ");
    return (
      <span className="truncate faint" title={release?.meaning}>
        {text}
      </span>
    );
  }
  return (
    <span className="truncate session-action" title={session.action}>
      <Verbatim text={session.action} />
    </span>
  );
}

function howLong(
  { status, release, closed_at, turn_started_at, last_seen_at }: Session,
  now: number,
): string {
  if (closed_at) return ago(closed_at, now);
  if (status === "UNKNOWN") return `last heard ${ago(last_seen_at, now)}`;
  if (release) return ago(last_seen_at, now);
  return `for ${since(turn_started_at ?? last_seen_at, now)}`;
}
