import { BaseEdge, EdgeLabelRenderer, type EdgeProps } from "@xyflow/react";
import type { ReactElement } from "react";
import type { LinkElement } from "./elements";

export function LinkEdge({ data, markerEnd, style }: EdgeProps<LinkElement>): ReactElement | undefined {
  if (!data) return undefined;
  const { path, label } = data;
  return (
    <>
      <BaseEdge path={path} markerEnd={markerEnd} style={style} interactionWidth={0} />
      {label && (
        <EdgeLabelRenderer>
          {/* The edge's own name says it to a screen reader. */}
          <span
            className="link-label"
            aria-hidden
            data-tone={label.tone}
            style={{ left: label.x, top: label.y }}
          >
            {label.text}
          </span>
        </EdgeLabelRenderer>
      )}
    </>
  );
}
