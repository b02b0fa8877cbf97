import type { ReactElement } from "react";
import type { Session } from "../../../bindings";
import { Fact, Facts } from "../../../design/Facts";
import { Failure } from "../../../design/Failure";
import { shortCount, tokensSpent } from "../../../design/text/tokens";
import { HealthMark } from "../../../entities/session/HealthMark";
import { MOMENTS, RELEASES } from "../../../entities/session/vitals";
import { useCapabilities } from "../../../estate/harnesses";
import { useLanes } from "../../../estate/lanes";
import { ContextBar } from "../ContextBar";
import { liveFirst } from "../lanes/fold";
import { LaneButton } from "../lanes/LaneButton";
import { UsageLimits } from "../quota/UsageLimits";
import { AmongPeers } from "./AmongPeers";
import { Assignment } from "./Assignment";
import { CheckpointView } from "./CheckpointView";
import { Checks } from "./Checks";
import { IfSupported } from "./IfSupported";
import { Writing } from "./Writing";

export function StatePanel({ session }: { session: Session }): ReactElement {
  const { id, gate, vitals, release, checkpoint } = session;
  const { data, error } = useLanes();
  const can = useCapabilities(session.harness).data;
  const lanes = liveFirst((data ?? []).filter((lane) => lane.session === id));
  return (
    <div className="state-panel">
      {gate && <Checks session={id} gate={gate} />}
      <Facts>
        <Assignment session={session} />
        <Fact label="Health">
          <HealthMark session={session} />
          {vitals.reasons.map((reason) => (
            <p key={reason} className="reason">
              {reason}
            </p>
          ))}
          <p className="faint">{vitals.judged ? MOMENTS[vitals.judged] : "Not judged yet"}</p>
        </Fact>
        <Fact label="Context">
          <IfSupported support={can?.context}>
            <ContextBar session={session} />
          </IfSupported>
          {vitals.context_tokens !== null && vitals.context_window !== null && (
            <p className="faint">
              {shortCount(vitals.context_tokens)} of {shortCount(vitals.context_window)} tokens
              {!!vitals.compacts_at &&
                vitals.compacts_at < vitals.context_window &&
                `. It compacts at ${shortCount(vitals.compacts_at)}`}
            </p>
          )}
        </Fact>
        <Fact label="Spent">
          <IfSupported support={can?.spend}>{tokensSpent(vitals.tokens)}</IfSupported>
        </Fact>
        <Fact label="Usage limits">
          <IfSupported support={can?.usage_limits}>
            <UsageLimits session={session} />
          </IfSupported>
        </Fact>
        <Fact label="Compactions">
          <IfSupported support={can?.compactions}>{vitals.compactions || "None"}</IfSupported>
        </Fact>
        {can?.lanes.level === "unsupported" && (
          <Fact label="Lanes">
            <IfSupported support={can.lanes} />
          </Fact>
        )}
        {release && (
          <Fact label="Runtime">
            <span title={release}>{RELEASES[release].meaning}</span>
          </Fact>
        )}
        {!gate && (
          <Fact label="Checks">
            <span className="faint">No verdict yet</span>
          </Fact>
        )}
        <Writing session={session} />
      </Facts>
      <Failure error={error} />
      {lanes.length > 0 && (
        <section aria-label="Lanes">
          <h3 className="section-title">Lanes</h3>
          {lanes.map((lane) => (
            <LaneButton key={lane.id} lane={lane} />
          ))}
        </section>
      )}
      {checkpoint && <CheckpointView checkpoint={checkpoint} />}
      <AmongPeers session={id} />
    </div>
  );
}
