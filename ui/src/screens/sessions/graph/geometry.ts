import type { Rect, XYPosition } from "@xyflow/react";
import type { Shelf } from "./layout";

/** Every session has room kept under it for lanes, used or not, so that no lane ever moves a node. */
const ROOMY = { nodeHeight: 120, laneHeight: 38, laneSlots: 2 };
const COMPACT = { nodeHeight: 90, laneHeight: 20, laneSlots: 1 };
const NODE_MIN_WIDTH = 212;
/** A wide window has space for whole titles. */
const WIDE = { from: 1500, nodeMinWidth: 250 };
const GAP = { x: 28, y: 10 };
const LANE = { indent: 20, gap: 4 };
/** How far from a node's rim a labelled edge runs. */
const RIM_INSET = 17;
/** How far apart two kinds of edge run in the same gap. */
const TRACK = { x: 6, y: 2 };
const HEADING_HEIGHT = 30;
const SHELF_GAP = 6;
export const MARGIN = 18;
export const MIN_ZOOM = 0.4;
export const INSPECTOR_WIDTH = 316;
/** Up to this many nodes are drawn roomy, and clear of where the inspector opens. More need all the space. */
const FEW = 12;
/** No space is kept for the inspector if that would leave fewer columns than this. */
const MIN_COLUMNS = 3;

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
  const whole = width - 2 * MARGIN + GAP.x;
  const hasSpare = whole - INSPECTOR_WIDTH >= MIN_COLUMNS * (NODE_MIN_WIDTH + GAP.x);
  const room = nodes <= FEW && hasSpare ? whole - INSPECTOR_WIDTH : whole;
  const least = width < WIDE.from ? NODE_MIN_WIDTH : WIDE.nodeMinWidth;
  const columns = Math.max(1, Math.floor(room / (least + GAP.x)));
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

/** Which of a gap's three tracks an edge takes. */
export type Track = -1 | 0 | 1;

/** A label is centred on its place, or else ends there. */
export type LabelPlace = XYPosition & { endsThere: boolean };

export function labelPlace(from: Rect, to: Rect, rim: Rim): LabelPlace {
  const [out, into] = [side(from, to.x >= from.x).gutter, side(to, to.x <= from.x).gutter];
  // On a rim, the label of an edge that goes further would seem to join a node to its neighbour.
  // Within a column, the edge runs down its right side, which may be the window's too.
  if (from.y !== to.y) return { x: out, y: Math.max(from.y, to.y) - GAP.y, endsThere: from.x === to.x };
  if (out !== into && rim === "bottom")
    return { x: Math.max(out, into) - GAP.x, y: to.y - GAP.y / 2, endsThere: true };
  return { x: into, y: rim === "top" ? to.y : to.y + to.height, endsThere: false };
}

/** An SVG path between any two sessions, by the sides that face, and through the gaps so that it crosses no third. */
export function route(from: Rect, to: Rect, rim?: Rim, track: Track = 0): string {
  const out = side(from, to.x >= from.x, rim);
  const into = side(to, to.x <= from.x, rim);
  const [aside, lift] = [track * TRACK.x, track * TRACK.y];
  const detour = out.gutter === into.gutter ? "" : `V${to.y - GAP.y / 2 + lift}H${into.gutter + aside}`;
  return `M${out.x} ${out.y + aside}H${out.gutter + aside}${detour}V${into.y + aside}H${into.x}`;
}

function side(box: Rect, right: boolean, rim?: Rim): { x: number; y: number; gutter: number } {
  const x = right ? box.x + box.width : box.x;
  const down = { top: RIM_INSET, middle: box.height / 2, bottom: box.height - RIM_INSET }[rim ?? "middle"];
  return { x, y: box.y + down, gutter: x + (right ? GAP.x : -GAP.x) / 2 };
}
