import type { ReactElement } from "react";
import { Ago } from "../../design/Ago";
import { Fact, Facts } from "../../design/Facts";
import { Mark } from "../../design/Mark";
import { Passage, Reading } from "../../design/Reading";
import { tokensSpent } from "../../design/text/tokens";
import { Unread } from "../../design/Unread";
import { Verbatim } from "../../design/Verbatim";
import { useLane } from "../../estate/lanes";
import { LANE_STATES, laneModel } from "./states";

export function LaneDialog({ id, onClose }: { id: string; onClose: () => void }): ReactElement {
  const { data: lane, error } = useLane(id);
  return (
    <Reading title={lane?.spawn?.description || "Lane"} onClose={onClose}>
      <Unread data={lane} error={error} />
      {lane && (
        <>
          <Facts>
            <Fact label="State">
              <Mark look={LANE_STATES[lane.state]} title={lane.state} />
            </Fact>
            <Fact label="Type">
              <Verbatim text={lane.kind} />
            </Fact>
            <Fact label="Model">
              <Verbatim text={laneModel(lane)} />
            </Fact>
            <Fact label="Spent">{tokensSpent(lane.tokens)}</Fact>
            <Fact label={lane.ended_at ? "Ended" : "Started"}>
              <Ago at={lane.ended_at ?? lane.started_at} />
            </Fact>
          </Facts>
          <Passage
            title="Brief"
            text={lane.spawn?.brief}
            otherwise="It is not certain which request started this lane."
          />
          <Passage
            title="Result: the lane’s own claim, not checked"
            text={lane.result}
            otherwise={lane.ended_at ? "It ended without a word." : "It has not finished."}
          />
        </>
      )}
    </Reading>
  );
}
