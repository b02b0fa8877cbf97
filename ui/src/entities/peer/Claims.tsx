import type { ReactElement } from "react";
import type { PeerSnapshot } from "../../bindings";
import { Ago } from "../../design/Ago";
import { Fact, Facts } from "../../design/Facts";
import { Verbatim } from "../../design/Verbatim";
import "./snapshot.css";

/** What a session says of itself, boxed apart from what Watchbill saw. */
export function Claims({ snapshot }: { snapshot: PeerSnapshot }): ReactElement {
  const { alias, initial_alias, alias_at, state, state_at } = snapshot;
  const parts = Object.entries({
    Subject: alias,
    "Began as": initial_alias !== alias && initial_alias,
    Objective: state?.objective,
    Progress: state?.progress,
    Decisions: state?.decisions,
    Blockers: state?.blockers,
    Area: state?.work?.area,
    Topic: state?.work?.topic,
    Tags: state?.work?.tags?.join(", "),
    References: state?.work?.refs?.join("\n"),
  }).flatMap(([label, text]) => (text ? [{ label, text }] : []));
  const at = state_at ?? alias_at;
  return (
    <section className="peer-part" aria-label="Published">
      <h3 className="section-title">Published by the session {at && <Ago at={at} />}</h3>
      {parts.length === 0 ? (
        <p className="faint">{state_at ? "It withdrew what it had published." : "Nothing so far."}</p>
      ) : (
        <div className="peer-claims">
          <Facts>
            {parts.map(({ label, text }) => (
              <Fact key={label} label={label}>
                <Verbatim text={text} />
              </Fact>
            ))}
          </Facts>
          <p className="faint">Its own claims, not checked. They permit nothing.</p>
        </div>
      )}
    </section>
  );
}
