import type { Rect } from "@xyflow/react";
import { type Band, cellAt } from "./layout";

/** Every session has room kept under it for lanes, used or not, so that no lane ever moves a node. */
const ROOMY = { nodeHeight: 122, laneSlots: 2 };
const COMPACT = { nodeHeight: 104, laneSlots: 1 };
const NODE_MIN_WIDTH = 212;
/** A wide window has space for longer titles. */
const WIDE = { from: 1500, nodeMinWidth: 250 };
/** Edges run only in the gutter between two columns, in the channel above each row, and in the left margin. */
export const GUTTER = 40;
export const CHANNEL = 30;
export const MARGIN = 20;
export const LANE = { indent: 20, gap: 3, height: 20 };
const HEADING_HEIGHT = 20;
const BAND_GAP = 10;
export const MIN_ZOOM = 0.4;
export const INSPECTOR_WIDTH = 408;
/** Up to this many live nodes are drawn roomy, and clear of where the inspector opens. More need all the space. */
const FEW = 12;
/** No space is kept for the inspector if that would leave fewer columns than this. */
const MIN_COLUMNS = 3;

/** How the canvas is ruled, for a window of some width. */
export interface Ruling {
  columns: number;
  nodeWidth: number;
  nodeHeight: number;
  laneSlots: number;
}

/** A node's box, and which band it is in. */
export type Box = Rect & { band: number };

export interface Drawing {
  ruling: Ruling;
  headings: { group: string; isClosed: boolean; box: Rect }[];
  /** In reading order. */
  nodes: Map<string, Box>;
  rowHeight: number;
  width: number;
  height: number;
}

/** As many columns as fit at full size. Text is never shrunk to make more room. */
export function rule(width: number, live: number): Ruling {
  const whole = width - 2 * MARGIN + GUTTER;
  const hasSpare = whole - INSPECTOR_WIDTH >= MIN_COLUMNS * (NODE_MIN_WIDTH + GUTTER);
  const room = live <= FEW && hasSpare ? whole - INSPECTOR_WIDTH : whole;
  const least = width < WIDE.from ? NODE_MIN_WIDTH : WIDE.nodeMinWidth;
  const columns = Math.max(2, Math.floor(room / (least + GUTTER)));
  return {
    columns,
    nodeWidth: Math.max(NODE_MIN_WIDTH, Math.floor(room / columns) - GUTTER),
    ...(live <= FEW ? ROOMY : COMPACT),
  };
}

/** Turns slots into pixels. */
export function draw(bands: readonly Band[], ruling: Ruling): Drawing {
  const { columns, nodeWidth: width, nodeHeight: height, laneSlots } = ruling;
  const rowHeight = CHANNEL + height + laneSlots * (LANE.gap + LANE.height);
  const drawing: Drawing = { ruling, headings: [], nodes: new Map(), rowHeight, width: 0, height: BAND_GAP };
  for (const [band, { group, isClosed, slots }] of bands.entries()) {
    const across = columns * (width + GUTTER) - GUTTER;
    const box = { x: MARGIN, y: drawing.height, width: across, height: HEADING_HEIGHT };
    drawing.headings.push({ group, isClosed, box });
    const top = drawing.height + HEADING_HEIGHT;
    for (const [slot, id] of slots.entries()) {
      if (!id) continue;
      const { column, row } = cellAt(slot, columns);
      const x = MARGIN + column * (width + GUTTER);
      drawing.nodes.set(id, { x, y: top + row * rowHeight + CHANNEL, width, height, band });
      drawing.width = Math.max(drawing.width, x + width + MARGIN);
    }
    drawing.height = top + (slots.length / columns) * rowHeight + BAND_GAP;
  }
  return drawing;
}

export function laneBox(session: Rect, slot: number): Rect {
  return {
    x: session.x + LANE.indent,
    y: session.y + session.height + LANE.gap + slot * (LANE.height + LANE.gap),
    width: session.width - LANE.indent,
    height: LANE.height,
  };
}
