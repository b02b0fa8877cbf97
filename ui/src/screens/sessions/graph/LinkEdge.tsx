import { BaseEdge, type EdgeProps } from "@xyflow/react";
import type { ReactElement } from "react";
import type { LinkElement } from "./elements";

export function LinkEdge({ data, markerEnd, style }: EdgeProps<LinkElement>): ReactElement | undefined {
  return data && <BaseEdge path={data.path} markerEnd={markerEnd} style={style} interactionWidth={0} />;
}
