import type { ReactElement } from "react";
import type { Session } from "../../bindings";
import { HEALTHS } from "../../entities/session/vitals";

/** How full the context is. It takes its colour from health, since the limits are the policy's. */
export function ContextBar({ session: { vitals, health } }: { session: Session }): ReactElement {
  const used = vitals.context_percent;
  if (used.state !== "KNOWN") {
    return (
      <span className="context-bar" title="Context used is not known">
        <span className="context-track" data-unknown />
        <span className="visually-hidden">Context </span>
        unknown
      </span>
    );
  }
  return (
    <span
      className="context-bar"
      data-tone={HEALTHS[health].tone}
      title={`${used.value}% of the way to its next compaction`}
    >
      <span className="context-track">
        <span style={{ width: `${Math.min(100, used.value)}%` }} />
      </span>
      <span className="visually-hidden">Context </span>
      {used.value}%
    </span>
  );
}
