import type { ReactElement } from "react";
import type { Spec, Task } from "../../../bindings";
import { plural } from "../../../design/text/plural";
import { Verbatim } from "../../../design/Verbatim";

/** The tasks that a pasted list would become. What they all share is said once. */
export function ListPreview({ tasks = [] }: { tasks: Task[] | undefined }): ReactElement {
  const [first] = tasks;
  const isAlike = new Set(tasks.map(({ spec }) => JSON.stringify([spec.scope, spec.verifier]))).size === 1;
  return (
    <section aria-label="Preview">
      <h2 className="section-title">{first ? plural(tasks.length, "task") : "Preview"}</h2>
      {!first && <p className="party-note">Shown once the list can be read.</p>}
      {first && isAlike && <Bounds spec={first.spec} who="Each" />}
      {first && (
        <ol className="task-list-preview">
          {tasks.map(({ id, spec }) => (
            <li key={id}>
              <span className="faint">{id}</span>
              <div>
                <Verbatim text={spec.outcome} />
                {spec.acceptance.length > 0 && (
                  <p className="faint task-term">
                    <Verbatim text={spec.acceptance.map((line) => `Accepted if: ${line}`).join("\n")} />
                  </p>
                )}
                {spec.depends_on.length > 0 && <p className="faint">After {spec.depends_on.join(", ")}</p>}
                {!isAlike && <Bounds spec={spec} who="It" />}
              </div>
            </li>
          ))}
        </ol>
      )}
    </section>
  );
}

function Bounds({ spec: { scope, verifier }, who }: { spec: Spec; who: string }): ReactElement {
  const code = (text: string): ReactElement => (
    <code className="task-term">
      <Verbatim text={text} />
    </code>
  );
  return (
    <p className="faint">
      {who} may change {scope.join() === "**" ? "any file" : code(scope.join(", "))}, and must pass{" "}
      {code(verifier)}
    </p>
  );
}
