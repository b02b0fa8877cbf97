import type { Rect } from "@xyflow/react";
import { expect, test } from "vitest";
import { draw, INSPECTOR_WIDTH, laneBox, route, rule } from "./geometry";
import { arrange } from "./layout";

function canvas(count: number): { sessions: Rect[]; lanes: Rect[] } {
  const ruling = rule(1400, count);
  const members = Array.from({ length: count }, (_, index) => ({ id: `s${index}`, group: `p${index % 2}` }));
  const sessions = [...draw(arrange([], members, ruling.columns), ruling).nodes.values()];
  const lanes = sessions.flatMap((parent) =>
    Array.from({ length: ruling.laneSlots }, (_, slot) => laneBox(parent, slot, ruling)),
  );
  return { sessions, lanes };
}

function overlap(a: Rect, b: Rect): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

function segments(path: string): Rect[] {
  let [x = 0, y = 0] = path.slice(1).split(/[ HV]/).map(Number);
  return [...path.matchAll(/([HV])([\d.-]+)/g)].map(([, axis, to]) => {
    const from = { x, y };
    if (axis === "H") x = Number(to);
    else y = Number(to);
    return {
      x: Math.min(x, from.x),
      y: Math.min(y, from.y),
      width: Math.abs(x - from.x),
      height: Math.abs(y - from.y),
    };
  });
}

test.each([10, 30])("among %i sessions, every lane has room without moving anything", (count) => {
  const boxes = Object.values(canvas(count)).flat();
  expect(boxes.filter((a) => boxes.some((b) => a !== b && overlap(a, b)))).toEqual([]);
});

test.each([10, 30])("among %i sessions, an edge between any two crosses no node", (count) => {
  const { sessions, lanes } = canvas(count);
  const boxes = [...sessions, ...lanes];
  const paths = sessions.flatMap((from) =>
    sessions
      .filter((to) => to !== from)
      .flatMap((to) => ([-1, 0, 1] as const).map((track) => route(from, to, "bottom", track))),
  );
  expect(
    paths.filter((path) => segments(path).some((part) => boxes.some((box) => overlap(part, box)))),
  ).toEqual([]);
});

test("the smallest window keeps no space for the inspector, and the usual one does", () => {
  const [smallest, usual] = [rule(818, 9), rule(1074, 9)];
  expect([smallest.columns, usual.columns]).toEqual([3, 3]);
  expect(3 * usual.nodeWidth).toBeLessThan(1074 - INSPECTOR_WIDTH);
});
