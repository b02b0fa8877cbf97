import type { Rect, XYPosition } from "@xyflow/react";
import { type Box, CHANNEL, GUTTER, LANE, MARGIN } from "./geometry";

/** How far from the middle of a gutter or a channel each of its tracks runs. */
const TRACKS = { gutter: [0, -6, 6, -12, 12], channel: [0, -5, 5] };
/** How far from a node's corner an edge meets its top. */
const INSET = 32;
const LABEL = { height: 16, padding: 12, perCharacter: 6.4, widest: 190, gap: 3, step: 8 };

export interface Wanted {
  from: Box;
  to: Box;
  /** Edges of one bundle may share a track, as a trunk with branches. */
  bundle: string;
  label?: string;
}

export interface Route {
  points: XYPosition[];
  /** Where its label could go, the best first. */
  spots: Rect[];
}

/** Dagre's own routes hold only until the next edge comes. These keep to the gaps, so they hold wherever nodes are. */
export function router(rowHeight: number): (wanted: Wanted) => Route {
  const taken = new Map<string, { low: number; high: number; bundle: string }[]>();

  /** The least used track of the gap whose middle is at `middle`, over the stretch from `a` to `b`. */
  function track(gap: keyof typeof TRACKS, middle: number, a: number, b: number, bundle: string): number {
    const [low, high] = [Math.min(a, b) - LANE.indent, Math.max(a, b) + LANE.indent];
    // The margin is half a gutter wide.
    const offsets = TRACKS[gap].filter((offset) => middle + offset > 0 && (middle > MARGIN || offset < 12));
    const key = (offset: number): string => `${gap} ${middle} ${offset}`;
    const crowd = (offset: number): number =>
      taken.get(key(offset))?.filter((it) => it.bundle !== bundle && it.low < high && low < it.high).length ??
      0;
    const best = offsets.reduce((least, offset) => (crowd(offset) < crowd(least) ? offset : least));
    taken.set(key(best), [...(taken.get(key(best)) ?? []), { low, high, bundle }]);
    return best;
  }

  return ({ from, to, bundle, label }) => {
    const width = label
      ? Math.min(LABEL.widest, Math.ceil(LABEL.padding + label.length * LABEL.perCharacter))
      : 0;
    const isRightward = to.x > from.x || (to.x === from.x && from.x === MARGIN);
    const side = isRightward ? from.x + from.width : from.x;
    const beside = side + (isRightward ? GUTTER : -GUTTER) / 2;
    const [fromMiddle, toMiddle] = [from.y + from.height / 2, to.y + to.height / 2];

    const sharesGutter = from.band === to.band && Math.abs(to.x - from.x) <= from.width + GUTTER;
    if (sharesGutter && (from.y !== to.y || width <= GUTTER)) {
      const offset = track("gutter", beside, fromMiddle, toMiddle, bundle);
      const [x, y] = [beside + offset, toMiddle + offset];
      const start = { x: side, y: fromMiddle + offset };
      const spot = (top: number): Rect => ({ x: beside - width / 2, y: top, width, height: LABEL.height });
      // A label too wide for the gutter goes where the edge crosses a channel.
      const crossings = [...new Set([Math.max(from.y, to.y), Math.min(from.y, to.y) + rowHeight])];
      if (to.y < from.y) crossings.reverse();
      return {
        points: [start, { x, y: start.y }, { x, y }, { x: to.x === from.x ? side : 2 * beside - side, y }],
        spots:
          width <= GUTTER
            ? [spot(y - LABEL.height - 5), spot(y + 5)]
            : crossings.flatMap((top) =>
                spotsAlong({ x, y: top - CHANNEL / 2 }, { x, y: top - CHANNEL / 2 }, width),
              ),
      };
    }

    /** From `x`, along the channel above a node and down into it: at its far end, to leave room for a label. */
    function into(box: Box, x: number, reach: number): [XYPosition, XYPosition, XYPosition] {
      const isFromLeft = x < box.x;
      const end = isFromLeft ? box.x + reach : box.x + box.width - reach;
      const middle = box.y - CHANNEL / 2 - 1;
      const offset = track("channel", middle, x, end, bundle);
      const [port, y] = [end + (isFromLeft ? -2 : 2) * offset, middle + offset];
      return [
        { x, y },
        { x: port, y },
        { x: port, y: box.y },
      ];
    }

    const far = Math.min(to.width - INSET, Math.max(INSET, width + 2 * LABEL.step));
    let start: XYPosition[];
    let end: ReturnType<typeof into>;
    if (from.y === to.y) {
      const reach = Math.max(INSET, width / 2);
      end = into(to, isRightward ? side - reach : side + reach, reach);
      start = [{ x: end[0].x, y: from.y }];
    } else if (from.band === to.band) {
      const offset = track("gutter", beside, fromMiddle, to.y - CHANNEL / 2, bundle);
      end = into(to, beside + offset, far);
      start = [side, beside + offset].map((x) => ({ x, y: fromMiddle + offset }));
    } else {
      // A heading lies across every gutter.
      const x = MARGIN / 2 + track("gutter", MARGIN / 2, from.y - CHANNEL / 2, to.y - CHANNEL / 2, bundle);
      start = into(from, x, INSET / 2).reverse();
      end = into(to, x, far);
    }
    return { points: [...start, ...end], spots: label ? spotsAlong(end[0], end[1], width) : [] };
  };
}

/** Places that touch a level line, nearest first to the one just short of its end. */
function spotsAlong(start: XYPosition, end: XYPosition, width: number): Rect[] {
  const [low, high] = [Math.min(start.x, end.x), Math.max(start.x, end.x)];
  const back = Math.min((high - low) / 2, width / 2 + 2 * LABEL.step);
  const best = end.x + (start.x < end.x ? -back : back) - width / 2;
  const lefts = [best, high - LABEL.step];
  for (let x = low - width + LABEL.step; x < high - LABEL.step; x += LABEL.step) lefts.push(x);
  return lefts
    .sort((a, b) => Math.abs(a - best) - Math.abs(b - best))
    .map((x) => ({ x, y: end.y - LABEL.height / 2, width, height: LABEL.height }));
}

/** The first spot that is within the drawing's width, and clear of every label so far. */
export function clearSpot(spots: Rect[], labels: Rect[], width: number): Rect | undefined {
  return spots
    .filter((spot) => spot.x >= 0 && spot.x + spot.width <= width)
    .find((a) =>
      labels.every(
        (b) =>
          a.x >= b.x + b.width + LABEL.gap ||
          b.x >= a.x + a.width + LABEL.gap ||
          Math.abs(a.y - b.y) >= LABEL.height,
      ),
    );
}

/** From a session down to a lane under it. */
export function hang(from: Rect, to: Rect): XYPosition[] {
  const [x, y] = [to.x - LANE.indent / 2, to.y + to.height / 2];
  return [
    { x, y: from.y + from.height },
    { x, y },
    { x: to.x, y },
  ];
}
