import { BaseEdge, EdgeLabelRenderer, type EdgeProps } from "@xyflow/react";
import type { ReactElement } from "react";
import { Verbatim } from "../../../design/Verbatim";
import type { LinkElement } from "./edges";

export function LinkEdge({ data, markerEnd, style }: EdgeProps<LinkElement>): ReactElement | undefined {
  if (!data) return undefined;
  const { points, name, label } = data;
  const path = `M${points.map(({ x, y }) => `${x} ${y}`).join("L")}`;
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
            title={name}
            style={{ left: label.box.x + label.box.width / 2, top: label.box.y, maxWidth: label.box.width }}
          >
            <Verbatim text={label.text} />
          </span>
        </EdgeLabelRenderer>
      )}
    </>
  );
}
