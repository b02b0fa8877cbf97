import { BaseEdge, type EdgeProps, useInternalNode } from "@xyflow/react";
import type { ReactElement } from "react";
import { route } from "./geometry";

/** From a session to the one that took over from it. */
export function SuccessionEdge({
  target,
  sourceX,
  sourceY,
  targetX,
  targetY,
  markerEnd,
}: EdgeProps): ReactElement {
  const nodeHeight = useInternalNode(target)?.height ?? 0;
  return (
    <BaseEdge
      path={route({ x: sourceX, y: sourceY }, { x: targetX, y: targetY }, nodeHeight)}
      markerEnd={markerEnd}
    />
  );
}
