import type { ReactElement } from "react";
import type { Approval } from "../../bindings";
import { Verbatim } from "../../design/Verbatim";
import { Frozen } from "../../entities/task/Frozen";
import { useSpec } from "../../estate/delegation";

/** The terms are drawn as fields, so that a session's prose can't pass for the commands that would run. */
export function ProposedTask({
  approval: { project, subject, detail },
}: {
  approval: Approval;
}): ReactElement {
  const spec = useSpec(project, subject ?? "").data;
  if (!spec) {
    return (
      <p className="well card-task">
        <Verbatim text={detail} />
      </p>
    );
  }
  const prose = [
    spec.outcome,
    ...spec.acceptance.map((line) => `Accepted if: ${line}`),
    ...spec.exclusions.map((line) => `Excluded: ${line}`),
  ];
  return (
    <div className="well card-task">
      <strong>
        {subject} <Verbatim text={spec.title} />
      </strong>
      <p>
        <Verbatim text={prose.join("\n")} />
      </p>
      <Frozen spec={spec} />
    </div>
  );
}
