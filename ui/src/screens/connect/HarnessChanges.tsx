import { ShieldQuestion } from "lucide-react";
import type { ReactElement } from "react";
import type { HarnessPlan } from "../../bindings";
import { Diff } from "../../design/Diff";
import { Notice } from "../../design/Notice";
import { Prose } from "../../design/Prose";

/** The exact change to one harness's settings, and what is then left to the owner. */
export function HarnessChanges({ plan }: { plan: HarnessPlan }): ReactElement {
  return (
    <>
      {plan.trust_step && <TrustStep step={plan.trust_step} />}
      {plan.changes.map(({ path, diff }) => (
        <Diff key={path} path={path} diff={diff} />
      ))}
    </>
  );
}

export function TrustStep({ step }: { step: string }): ReactElement {
  return (
    <Notice tone="attention" icon={ShieldQuestion}>
      <strong>One step is yours.</strong> <Prose text={step} />
    </Notice>
  );
}
