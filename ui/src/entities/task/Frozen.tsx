import type { ReactElement } from "react";
import type { Spec } from "../../bindings";
import { Fact, Facts } from "../../design/Facts";
import { plural } from "../../design/text/plural";
import { Verbatim } from "../../design/Verbatim";
import { harnessName } from "../../estate/harnesses";
import "./Frozen.css";

/** The terms as the backend read them, with its defaults filled in. Those that hold nothing are left out. */
export function Frozen({ spec }: { spec: Spec }): ReactElement {
  const { name, effort, budget, may_raise } = spec.model;
  const code = (label: string, ...values: (string | null)[]): ReactElement | false =>
    values.some(Boolean) && (
      <Fact label={label}>
        <code className="task-term">
          <Verbatim text={values.join("\n")} />
        </code>
      </Fact>
    );
  return (
    <Facts>
      {spec.scope.join() === "**" ? <Fact label="Scope">Everything</Fact> : code("Scope", ...spec.scope)}
      {code("Verifier", spec.verifier)}
      <Fact label="Time limit">{spec.timeout_seconds.toLocaleString("en")} seconds</Fact>
      {code("Preflight", spec.preflight)}
      {code("Evidence", spec.evidence_path)}
      {code("Frozen inputs", ...spec.frozen_inputs)}
      {code("Method", spec.method)}
      <MethodText spec={spec} />
      {code("Target branch", spec.target)}
      {code("Depends on", ...spec.depends_on)}
      {code("Owner’s gates", ...spec.owner_gates)}
      {spec.review && <Fact label="Review">By you or another session</Fact>}
      {spec.harness && <Fact label="Harness">{harnessName(spec.harness)}</Fact>}
      {(name || effort) && (
        <Fact label="Model">
          <Verbatim text={`${name ?? "The harness’s default"}${effort ? `, at effort ${effort}` : ""}`} />
        </Fact>
      )}
      {(budget !== null || may_raise !== "owner") && (
        <Fact label="Budget">
          {budget === null ? "No limit" : `${budget.toLocaleString("en")} tokens`}
          {may_raise === "receiver" && ", which the receiver may raise"}
        </Fact>
      )}
      <Fact label="Rollback">
        <Verbatim text={spec.rollback} />
      </Fact>
    </Facts>
  );
}

/** The copy of the method file that a worker gets. */
export function MethodText({ spec }: { spec: Spec }): ReactElement | null {
  if (!spec.method_text) return null;
  return (
    <Fact label="It reads">
      <details>
        <summary>{plural(spec.method_text.split("\n").length, "line")}</summary>
        <p className="task-term">
          <Verbatim text={spec.method_text} />
        </p>
      </details>
    </Fact>
  );
}
