import type { Rect, XYPosition } from "@xyflow/react";
import type { Shelf } from "./layout";

const NODE_HEIGHT = { roomy: 104, compact: 76 };
const NODE_MIN_WIDTH = 212;
const GAP = { x: 28, y: 14 };
const HEADING_HEIGHT = 30;
const SHELF_GAP = 6;
export const MARGIN = 18;
export const MIN_ZOOM = 0.4;
export const INSPECTOR_WIDTH = 316;
/** Up to this many nodes are drawn roomy, and clear of where the inspector opens. More need all the space. */
const FEW = 12;

/** How the canvas is ruled, for a window of some width. */
export interface Ruling {
  columns: number;
  nodeWidth: number;
  nodeHeight: number;
}

export interface Drawing {
  headings: { group: string; box: Rect }[];
  nodes: Map<string, Rect>;
  width: number;
  height: number;
}

/** As many columns as fit at full size. Text is never shrunk to make more room. */
export function rule(width: number, nodes: number): Ruling {
  const room = width - (nodes <= FEW ? INSPECTOR_WIDTH : 0) - 2 * MARGIN + GAP.x;
  const columns = Math.max(1, Math.floor(room / (NODE_MIN_WIDTH + GAP.x)));
  return {
    columns,
    nodeWidth: Math.max(NODE_MIN_WIDTH, Math.floor(room / columns) - GAP.x),
    nodeHeight: nodes <= FEW ? NODE_HEIGHT.roomy : NODE_HEIGHT.compact,
  };
}

/** Turns cells into pixels. */
export function draw(shelves: readonly Shelf[], { columns, nodeWidth, nodeHeight }: Ruling): Drawing {
  const drawing: Drawing = { headings: [], nodes: new Map(), width: 0, height: 10 };
  for (const { group, rows, cells } of shelves) {
    const width = columns * (nodeWidth + GAP.x) - GAP.x;
    drawing.headings.push({ group, box: { x: MARGIN, y: drawing.height, width, height: HEADING_HEIGHT } });
    const top = drawing.height + HEADING_HEIGHT;
    for (const [id, { column, row }] of cells) {
      const x = MARGIN + column * (nodeWidth + GAP.x);
      drawing.nodes.set(id, {
        x,
        y: top + row * (nodeHeight + GAP.y),
        width: nodeWidth,
        height: nodeHeight,
      });
      drawing.width = Math.max(drawing.width, x + nodeWidth + MARGIN);
    }
    drawing.height = top + rows * (nodeHeight + GAP.y) + SHELF_GAP;
  }
  return drawing;
}

/** An SVG path from one node's right side to another's left, through the gaps so that it crosses no third. */
export function route(from: XYPosition, to: XYPosition, nodeHeight: number): string {
  const start = `M${from.x} ${from.y}`;
  const outerGap = from.x + GAP.x / 2;
  const adjacent = to.x > from.x && to.x - from.x < 2 * GAP.x;
  if (adjacent) return `${start}H${outerGap}V${to.y}H${to.x}`;
  const rowGap = to.y + ((to.y > from.y ? -1 : 1) * (nodeHeight + GAP.y)) / 2;
  return `${start}H${outerGap}V${rowGap}H${to.x - GAP.x / 2}V${to.y}H${to.x}`;
}
