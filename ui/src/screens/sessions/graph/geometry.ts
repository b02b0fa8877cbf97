import type { Rect, XYPosition } from "@xyflow/react";
import type { Shelf } from "./layout";

/** Every session has room kept under it for lanes, used or not, so that no lane ever moves a node. */
const ROOMY = { nodeHeight: 120, laneHeight: 38, laneSlots: 2 };
const COMPACT = { nodeHeight: 90, laneHeight: 20, laneSlots: 1 };
const NODE_MIN_WIDTH = 212;
const GAP = { x: 28, y: 10 };
const LANE = { indent: 20, gap: 4 };
/** How far from a node's rim a labelled edge runs. */
const RIM_INSET = 17;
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
  laneHeight: number;
  laneSlots: number;
}

export interface Drawing {
  ruling: Ruling;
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
    ...(nodes <= FEW ? ROOMY : COMPACT),
  };
}

/** Turns cells into pixels. */
export function draw(shelves: readonly Shelf[], ruling: Ruling): Drawing {
  const { columns, nodeWidth, nodeHeight, laneHeight, laneSlots } = ruling;
  const rowHeight = nodeHeight + laneSlots * (LANE.gap + laneHeight) + GAP.y;
  const drawing: Drawing = { ruling, headings: [], nodes: new Map(), width: 0, height: 10 };
  for (const { group, rows, cells } of shelves) {
    const width = columns * (nodeWidth + GAP.x) - GAP.x;
    drawing.headings.push({ group, box: { x: MARGIN, y: drawing.height, width, height: HEADING_HEIGHT } });
    const top = drawing.height + HEADING_HEIGHT;
    for (const [id, { column, row }] of cells) {
      const x = MARGIN + column * (nodeWidth + GAP.x);
      drawing.nodes.set(id, {
        x,
        y: top + row * rowHeight,
        width: nodeWidth,
        height: nodeHeight,
      });
      drawing.width = Math.max(drawing.width, x + nodeWidth + MARGIN);
    }
    drawing.height = top + rows * rowHeight + SHELF_GAP;
  }
  return drawing;
}

export function laneBox(session: Rect, slot: number, { laneHeight }: Ruling): Rect {
  return {
    x: session.x + LANE.indent,
    y: session.y + session.height + LANE.gap + slot * (laneHeight + LANE.gap),
    width: session.width - LANE.indent,
    height: laneHeight,
  };
}

/** An SVG path from a session down to a lane under it. */
export function hang(from: Rect, to: Rect): string {
  return `M${to.x - LANE.indent / 2} ${from.y + from.height}V${to.y + to.height / 2}H${to.x}`;
}

/** The gap between two nodes is narrower than a word, so a label sits on their rim, and its edge runs next to it. */
export type Rim = "top" | "bottom";

export function labelPlace(from: Rect, to: Rect, rim: Rim): XYPosition {
  // On a rim, the label of an edge between two rows would seem to join that node to its neighbour.
  if (from.y !== to.y) return { x: side(from, to.x >= from.x).gutter, y: Math.max(from.y, to.y) - GAP.y };
  return { x: side(to, to.x <= from.x).gutter, y: rim === "top" ? to.y : to.y + to.height };
}

/** An SVG path between any two sessions, by the sides that face, and through the gaps so that it crosses no third. */
export function route(from: Rect, to: Rect, rim?: Rim): string {
  const out = side(from, to.x >= from.x, rim);
  const into = side(to, to.x <= from.x, rim);
  const detour = out.gutter === into.gutter ? "" : `V${to.y - GAP.y / 2}H${into.gutter}`;
  return `M${out.x} ${out.y}H${out.gutter}${detour}V${into.y}H${into.x}`;
}

function side(box: Rect, right: boolean, rim?: Rim): { x: number; y: number; gutter: number } {
  const x = right ? box.x + box.width : box.x;
  const down = { top: RIM_INSET, middle: box.height / 2, bottom: box.height - RIM_INSET }[rim ?? "middle"];
  return { x, y: box.y + down, gutter: x + (right ? GAP.x : -GAP.x) / 2 };
}
