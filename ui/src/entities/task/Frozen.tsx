import type { ReactElement } from "react";
import type { Spec } from "../../bindings";
import { Fact, Facts } from "../../design/Facts";
import { Verbatim } from "../../design/Verbatim";
import "./Frozen.css";

/** The terms as the backend read them, with its defaults filled in. */
export function Frozen({ spec }: { spec: Spec }): ReactElement {
  const { name, effort, budget, may_raise } = spec.model;
  const code = (label: string, ...values: (string | null)[]): ReactElement => (
    <Fact label={label}>
      {values.some(Boolean) ? (
        <code className="task-term">
          <Verbatim text={values.join("\n")} />
        </code>
      ) : (
        <span className="faint">None</span>
      )}
    </Fact>
  );
  return (
    <Facts>
      {code("Scope", ...spec.scope)}
      {code("Verifier", spec.verifier)}
      <Fact label="Time limit">{spec.timeout_seconds.toLocaleString("en")} seconds</Fact>
      {code("Preflight", spec.preflight)}
      {code("Evidence", spec.evidence_path)}
      {code("Frozen inputs", ...spec.frozen_inputs)}
      {code("Method", spec.method)}
      {code("Depends on", ...spec.depends_on)}
      {code("Owner’s gates", ...spec.owner_gates)}
      <Fact label="Review">
        {spec.review ? "By you or another session" : <span className="faint">None</span>}
      </Fact>
      <Fact label="Model">
        <Verbatim text={`${name ?? "The harness’s default"}${effort ? `, at effort ${effort}` : ""}`} />
      </Fact>
      <Fact label="Budget">
        {budget === null ? "No limit" : `${budget.toLocaleString("en")} tokens`}
        {may_raise === "receiver" && ", which the receiver may raise"}
      </Fact>
      <Fact label="Rollback">
        <Verbatim text={spec.rollback} />
      </Fact>
    </Facts>
  );
}
