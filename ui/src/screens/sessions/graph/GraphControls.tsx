import { type Dimensions, getViewportForBounds, useReactFlow, useViewport } from "@xyflow/react";
import { LayoutGrid, Scan } from "lucide-react";
import type { ReactElement } from "react";
import { Button } from "../../../design/Button";
import { type Drawing, MIN_ZOOM } from "./geometry";

interface GraphControlsProps {
  drawing: Drawing;
  view: Dimensions;
  onTidy: () => void;
}

/** A canvas has no scroll bar, so this says when there is more than meets the eye. */
export function GraphControls({ drawing, view, onTidy }: GraphControlsProps): ReactElement {
  const flow = useReactFlow();
  const { x, y, zoom } = useViewport();
  const outOfView = [...drawing.nodes.values()].filter((box) => {
    const [left, top] = [x + (box.x + box.width / 2) * zoom, y + (box.y + box.height / 2) * zoom];
    return left < 0 || left > view.width || top < 0 || top > view.height;
  }).length;
  const groups = drawing.headings.filter(({ isClosed }) => !isClosed).map(({ group }) => group);
  const split = new Set(groups).size < groups.length;
  // React Flow's own fitView waits for measured nodes, and these are never measured.
  function fit(): void {
    const whole = { x: 0, y: 0, width: drawing.width, height: drawing.height };
    const fitted = getViewportForBounds(whole, view.width, view.height, MIN_ZOOM, 1, 0);
    // What is too tall even so shows its top, where the live sessions are.
    flow.setViewport({ ...fitted, y: Math.max(0, fitted.y) });
  }
  return (
    <div className="graph-controls">
      {outOfView > 0 && (
        <Button icon={Scan} data-press="fit" title="Zoom out to fit them" onClick={fit}>
          {outOfView} out of view
        </Button>
      )}
      <Button
        icon={LayoutGrid}
        data-press="tidy"
        aria-label="Tidy up"
        title="Tidy up: lay the sessions out afresh by their links, at full size"
        onClick={onTidy}
      >
        {split ? "Tidy up" : undefined}
      </Button>
    </div>
  );
}
