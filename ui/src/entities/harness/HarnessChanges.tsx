import { ShieldQuestion } from "lucide-react";
import type { ReactElement } from "react";
import type { HarnessPlan } from "../../bindings";
import { Notice } from "../../design/Notice";
import { Prose } from "../../design/Prose";
import { Diff } from "../Diff";

/** The exact change to these harnesses' settings. What is left to the owner comes first, where it is seen. */
export function HarnessChanges({ plans }: { plans: HarnessPlan[] }): ReactElement {
  return (
    <>
      {plans.map(({ harness, trust_step }) => trust_step && <TrustStep key={harness} step={trust_step} />)}
      {plans
        .flatMap(({ changes }) => changes)
        .map(({ path, diff }) => (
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
