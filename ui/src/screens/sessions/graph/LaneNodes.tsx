import { Handle, type NodeProps, Position } from "@xyflow/react";
import type { ReactElement } from "react";
import { plural } from "../../../design/text/plural";
import { useNavigation } from "../../../navigation/place";
import { LaneButton } from "../lanes/LaneButton";
import type { FoldElement, LaneElement } from "./elements";

export function LaneNode({ data: { lane } }: NodeProps<LaneElement>): ReactElement {
  return (
    <>
      <Handle type="target" position={Position.Left} isConnectable={false} />
      <LaneButton lane={lane} />
    </>
  );
}

/** Stands for the lanes that have no slot, and leads to the inspector, which lists them. */
export function FoldNode({ data: { session, lanes, alone } }: NodeProps<FoldElement>): ReactElement {
  const { go } = useNavigation();
  const running = lanes.filter(({ ended_at }) => !ended_at).length;
  const label = `${plural(lanes.length, alone ? "earlier lane" : "more lane")}${running ? `, ${running} running` : ""}`;
  return (
    <>
      <Handle type="target" position={Position.Left} isConnectable={false} />
      <button
        type="button"
        className="lane-fold"
        aria-label={label}
        title={label}
        onClick={() => go({ session })}
      >
        {alone ? label : `+${lanes.length}`}
      </button>
    </>
  );
}
