import { RotateCw, ShieldQuestion } from "lucide-react";
import type { ReactElement } from "react";
import type { HarnessPlan } from "../../bindings";
import { Notice } from "../../design/Notice";
import { Prose } from "../../design/Prose";
import { Diff } from "../Diff";

const RESTART = "A session that is already running may go unseen and unguarded until you restart it.";

/** The exact change to these harnesses' settings. What is left to the owner comes first, where it is seen. */
export function HarnessChanges({ plans }: { plans: HarnessPlan[] }): ReactElement {
  const changes = plans.flatMap((plan) => plan.changes);
  return (
    <>
      {plans.map(({ harness, trust_step }) => trust_step && <TrustStep key={harness} step={trust_step} />)}
      {changes.length > 0 && (
        <p className="faint">
          These changes pass each agent’s events to Watchbill, and give it Watchbill’s tools. {RESTART}
        </p>
      )}
      {changes.map(({ path, diff }) => (
        <Diff key={path} path={path} diff={diff} />
      ))}
    </>
  );
}

export function RestartStep(): ReactElement {
  return (
    <Notice tone="attention" icon={RotateCw}>
      {RESTART}
    </Notice>
  );
}

export function TrustStep({ step }: { step: string }): ReactElement {
  return (
    <Notice tone="attention" icon={ShieldQuestion}>
      <strong>One step is yours.</strong> <Prose text={step} />
    </Notice>
  );
}
