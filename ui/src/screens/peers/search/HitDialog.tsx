import type { ReactElement } from "react";
import type { Hit } from "../../../bindings";
import { Fact, Facts } from "../../../design/Facts";
import { Passage, Reading } from "../../../design/Reading";
import { fullTime } from "../../../design/text/time";
import { Verbatim } from "../../../design/Verbatim";
import { LaneDialog } from "../../../entities/lane/LaneDialog";
import { useOverview } from "../../../estate/projects";
import { stateOf } from "./hits";

/** The whole of what a search found. */
export function HitDialog({ hit, onClose }: { hit: Hit; onClose: () => void }): ReactElement {
  const project = useOverview().data?.projects.find(({ id }) => id === hit.project);
  if (hit.kind === "brief") return <LaneDialog id={hit.id} onClose={onClose} />;
  const isSession = hit.kind === "session";
  return (
    <Reading title={hit.title} onClose={onClose}>
      <Facts>
        <Fact label="Project">
          <Verbatim text={project?.name ?? "Unknown"} />
        </Fact>
        <Fact label={hit.kind === "entry" ? "Kind" : "State"}>{stateOf(hit)}</Fact>
        <Fact label={isSession ? "Last seen" : "Written"}>{fullTime(hit.at)}</Fact>
        {isSession && (
          <Fact label="Id">
            <code>{hit.id}</code>
          </Fact>
        )}
      </Facts>
      <Passage
        title={isSession ? "What it published, and its name" : "Text"}
        text={hit.text}
        otherwise="It has no text."
      />
    </Reading>
  );
}
