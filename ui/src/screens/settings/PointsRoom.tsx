import type { ReactElement } from "react";
import type { PointsRoom as Room } from "../../bindings";
import { Section } from "../../design/Section";
import { plural } from "../../design/text/plural";
import { size } from "../../design/text/size";
import { Verbatim } from "../../design/Verbatim";

const ABOUT = (
  <>
    All of the last day’s are kept, and then one an hour for the policy’s <code>undo.keep_days</code>. Past
    its budget, <code>undo.budget_megabytes</code>, a project’s oldest go first. A checkout’s newest never
    goes.
  </>
);

export function PointsRoom({ rooms }: { rooms: Room[] }): ReactElement {
  return (
    <Section title="Restore points" about={ABOUT}>
      <ul className="panel">
        {rooms.map(({ project, points, bytes, budget }, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: two projects can have one name.
          <li key={index} className="storage-row">
            <strong className="spacer">
              <Verbatim text={project} />
            </strong>
            <span className="faint">
              {points > 0 ? plural(points, "point") : "None yet"} · {size(bytes)} of {size(budget)}
            </span>
            <span className="storage-bar" aria-hidden>
              <span style={{ width: `${Math.min(100, (100 * bytes) / budget)}%` }} />
            </span>
          </li>
        ))}
      </ul>
    </Section>
  );
}
