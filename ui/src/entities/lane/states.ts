import { Check, CircleDashed, CircleDot, CircleHelp } from "lucide-react";
import type { Lane, LaneState } from "../../bindings";
import type { Look } from "../../design/look";
import { tokensSpent } from "../../design/text/tokens";

/** A finished lane is not green: nothing has checked what it says that it did. */
export const LANE_STATES: Record<LaneState, Look> = {
  ASKED: { label: "Starting", icon: CircleDashed, tone: "neutral" },
  RUNNING: { label: "Running", icon: CircleDot, tone: "good" },
  FINISHED: { label: "Finished", icon: Check, tone: "neutral" },
  LOST: { label: "Lost", icon: CircleHelp, tone: "attention" },
};

export function laneModel({ model, spawn }: Lane): string {
  return model ?? (spawn?.model ? `asked for ${spawn.model}` : "model unknown");
}

export function laneFacts(lane: Lane): string {
  return [LANE_STATES[lane.state].label, tokensSpent(lane.tokens), laneModel(lane)].join(" · ");
}
