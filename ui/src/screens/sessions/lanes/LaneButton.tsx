import { type ReactElement, useContext } from "react";
import type { Lane } from "../../../bindings";
import { Verbatim } from "../../../design/Verbatim";
import { LANE_STATES, laneFacts } from "../../../entities/lane/states";
import { OpenLane } from "./opening";

export function LaneButton({ lane }: { lane: Lane }): ReactElement {
  const open = useContext(OpenLane);
  const { icon: Icon, tone } = LANE_STATES[lane.state];
  const [description, facts] = [lane.spawn?.description ?? "", laneFacts(lane)];
  return (
    <button
      type="button"
      className="lane"
      data-lane-state={lane.state}
      data-tone={tone}
      title={`${lane.kind} ${description}\n${facts}`}
      onClick={() => open(lane.id)}
    >
      <Icon aria-hidden />
      <span className="truncate">
        <strong>
          <Verbatim text={lane.kind} />
        </strong>{" "}
        <Verbatim text={description} />
      </span>
      <span className="truncate lane-facts">
        <Verbatim text={facts} />
      </span>
    </button>
  );
}
