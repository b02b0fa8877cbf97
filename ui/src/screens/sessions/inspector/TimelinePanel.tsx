import { type ReactElement, useState } from "react";
import type { Session } from "../../../bindings";
import { type Segment, Segmented } from "../../../design/Segmented";
import { Timeline } from "../../../entities/timeline/Timeline";

type Scope = "session" | "checkout";

const SCOPES: Segment<Scope>[] = [
  { value: "session", label: "This session" },
  { value: "checkout", label: "Whole checkout" },
];

export function TimelinePanel({ session: { id, project, checkout } }: { session: Session }): ReactElement {
  const [scope, setScope] = useState<Scope>("session");
  return (
    <div className="changes-panel">
      <header>
        <Segmented label="Whose changes" segments={SCOPES} value={scope} onChange={setScope} />
      </header>
      <Timeline project={project} of={{ of: "session", id }} own={scope === "session"} checkout={checkout} />
    </div>
  );
}
