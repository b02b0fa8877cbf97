import { BaseEdge, EdgeLabelRenderer, type EdgeProps } from "@xyflow/react";
import type { ReactElement } from "react";
import { Verbatim } from "../../../design/Verbatim";
import type { LinkElement } from "./elements";

const LABELS_SHOWN = 2;

export function LinkEdge({ data, markerEnd, style }: EdgeProps<LinkElement>): ReactElement | undefined {
  if (!data) return undefined;
  const { path, labels } = data;
  const all = labels?.all ?? [];
  const distinct = [...new Map(all.map((label) => [label.text, label])).values()];
  return (
    <>
      <BaseEdge path={path} markerEnd={markerEnd} style={style} interactionWidth={0} />
      {labels && (
        <EdgeLabelRenderer>
          {/* Each edge's own name says it to a screen reader. */}
          <span
            className="link-labels"
            aria-hidden
            data-ends-there={labels.endsThere || undefined}
            title={all.map(({ title }) => title).join("\n")}
            style={{ left: labels.x, top: labels.y }}
          >
            {distinct.slice(0, LABELS_SHOWN).map(({ text, tone }) => (
              <span key={text} className="link-label" data-tone={tone}>
                <Verbatim text={text} />
              </span>
            ))}
            {distinct.length > LABELS_SHOWN && (
              <span className="link-label" data-tone="neutral">
                +{distinct.length - LABELS_SHOWN}
              </span>
            )}
          </span>
        </EdgeLabelRenderer>
      )}
    </>
  );
}
