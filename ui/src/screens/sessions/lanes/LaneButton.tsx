import { type ReactElement, useContext } from "react";
import type { Lane } from "../../../bindings";
import { Verbatim } from "../../../design/Verbatim";
import { NOT_REACHABLE } from "../../../entities/host/reach";
import { LANE_STATES, laneFacts } from "../../../entities/lane/states";
import { useUnreachableSince } from "../../../estate/hosts";
import { OpenLane } from "./opening";

export function LaneButton({ lane }: { lane: Lane }): ReactElement {
  const open = useContext(OpenLane);
  const isUnknown = useUnreachableSince(lane.id) !== null && !lane.ended_at;
  const { icon: Icon, tone } = isUnknown ? NOT_REACHABLE : LANE_STATES[lane.state];
  const [description, facts] = [
    lane.spawn?.description ?? "",
    isUnknown ? NOT_REACHABLE.label : laneFacts(lane),
  ];
  return (
    <button
      type="button"
      className="lane"
      data-lane-state={isUnknown ? undefined : lane.state}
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
