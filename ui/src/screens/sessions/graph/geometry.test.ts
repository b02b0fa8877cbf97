import type { Rect } from "@xyflow/react";
import { expect, test } from "vitest";
import { edgesOf } from "./edges";
import { type Drawing, draw, INSPECTOR_WIDTH, laneBox, rule } from "./geometry";
import { admit, arrange, type Member } from "./layout";
import type { Link } from "./links";

/** The page's width in a window of 1024, and in the usual one. */
const [SMALLEST, USUAL] = [818, 1074];
const KINDS = ["delegated", "succession", "handed", "collision", "message", "possible", "seen"] as const;
const SEEDS = Array.from({ length: 25 }, (_, index) => index + 1);

type Random = (below: number) => number;

function seeded(seed: number): Random {
  let state = seed * 7919;
  return (below) => {
    state = (state * 48271) % 2147483647;
    return state % below;
  };
}

function someLink(random: Random, members: Member[]): Link {
  const any = (): string => members[random(members.length)]?.id ?? "";
  const kind = KINDS[random(KINDS.length)] ?? "message";
  const text = { delegated: `T-${random(120)}`, seen: "both changed a-file-with-a-very-long-name.rs +3" };
  return {
    kind,
    from: any(),
    to: any(),
    text: kind === "delegated" || kind === "seen" ? text[kind] : undefined,
  };
}

function estate(random: Random): { members: Member[]; links: Link[] } {
  const members = Array.from({ length: 30 }, (_, index) => ({
    id: `s${index}`,
    group: `p${Math.max(0, random(6) - 3)}`,
    isLive: random(4) > 0,
  }));
  return { members, links: Array.from({ length: random(60) }, () => someLink(random, members)) };
}

const live = (id: string, group = "shop"): Member => ({ id, group, isLive: true });
const closed = (id: string, group = "shop"): Member => ({ id, group, isLive: false });
const ties = (...pairs: string[]) => pairs.map(([from = "", to = ""]) => ({ from, to }));

function overlap(a: Rect, b: Rect): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

/** Whatever lies over something else, or outside the page. */
function faults(drawing: Drawing, links: Link[], width: number): string[] {
  const sessions = [...drawing.nodes.values()];
  const edges = edgesOf(links, drawing, new Map(), null);
  const nodes = [
    ...sessions,
    ...sessions.flatMap((box) =>
      Array.from({ length: drawing.ruling.laneSlots }, (_, slot) => laneBox(box, slot)),
    ),
    ...drawing.headings.map(({ box }) => box),
  ];
  const boxes = [...nodes, ...edges.flatMap(({ data }) => data?.label?.box ?? [])];
  const crossing = edges.filter(({ data }) =>
    data?.points.some((to, index) => {
      const from = data.points[index - 1] ?? to;
      const [x, y] = [Math.min(from.x, to.x), Math.min(from.y, to.y)];
      const part = { x, y, width: Math.abs(to.x - from.x), height: Math.abs(to.y - from.y) };
      return x < 0 || x + part.width > width || nodes.some((box) => overlap(part, box));
    }),
  );
  const misplaced = boxes.filter(
    (a) => a.x < 0 || a.x + a.width > width || boxes.some((b) => a !== b && overlap(a, b)),
  );
  return [...crossing.map(({ id }) => id), ...misplaced.map((box) => JSON.stringify(box))];
}

function placesOfLive({ nodes }: Drawing, members: Member[]): Record<string, string> {
  const placed = members.filter(({ id, isLive }) => isLive && nodes.has(id));
  return Object.fromEntries(placed.map(({ id }) => [id, `${nodes.get(id)?.x} ${nodes.get(id)?.y}`]));
}

test.each(SEEDS)(
  "among 30 sessions no edge or label crosses a node, and the closed take no live one's place (%i)",
  (seed) => {
    const { members, links } = estate(seeded(seed));
    for (const width of [SMALLEST, USUAL, 1700]) {
      const ruling = rule(width, seed % 2 ? 30 : 9);
      const drawing = draw(arrange(members, links, ruling.columns), ruling);
      expect(drawing.nodes.size).toBe(30);
      expect(edgesOf(links, drawing, new Map(), null)).toHaveLength(
        links.filter((it) => it.from !== it.to).length,
      );
      expect(faults(drawing, links, width)).toEqual([]);
      const alone = draw(
        arrange(
          members.filter(({ isLive }) => isLive),
          links,
          ruling.columns,
        ),
        ruling,
      );
      expect(placesOfLive(drawing, members)).toEqual(placesOfLive(alone, members));
    }
  },
);

test.each(SEEDS.slice(0, 5))(
  "no live node moves and nothing crosses, whatever comes and goes (%i)",
  (seed) => {
    const random = seeded(seed);
    let { members, links } = estate(random);
    const ruling = rule(SMALLEST, 30);
    let bands = arrange(members, links, ruling.columns);
    for (let step = 0; step < 120; step += 1) {
      const [one, event] = [members[random(members.length)], random(4)];
      const before = placesOfLive(draw(bands, ruling), members);
      if (event === 0) members = [...members, live(`new${step}`, `p${random(4)}`)];
      else if (event === 1) members = members.filter((each) => each !== one);
      else if (event === 2)
        members = members.map((each) => (each === one ? { ...each, isLive: !each.isLive } : each));
      else links = [...links, someLink(random, members)];
      bands = admit(bands, members, links, ruling.columns);
      const drawing = draw(bands, ruling);
      const after = placesOfLive(drawing, members);
      expect(Object.keys(after).filter((id) => id in before && before[id] !== after[id])).toEqual([]);
      expect(drawing.nodes.size).toBe(members.length);
      expect(faults(drawing, links, SMALLEST)).toEqual([]);
    }
  },
);

test("a session's workers are at its right, whenever they began", () => {
  const [band] = arrange(
    [..."axybc"].map((id) => live(id)),
    ties("ac", "ab"),
    3,
  );
  expect(band?.slots.indexOf("a")).toBe(0);
  expect([band?.slots[1], band?.slots[4]]).toEqual(["b", "c"]);
});

test("a chain longer than the row turns back, so that each link joins neighbours", () => {
  const [band] = arrange(
    [..."edcba"].map((id) => live(id)),
    ties("ab", "bc", "cd", "de"),
    3,
  );
  expect(band?.slots).toEqual(["a", "b", "c", null, "e", "d"]);
});

test("many workers of one session spread over the columns", () => {
  const workers = [..."bcdefghijklm"];
  const [band] = arrange(
    [live("a"), ...workers.map((id) => live(id))],
    ties(...workers.map((id) => `a${id}`)),
    3,
  );
  expect(band?.slots.length).toBeLessThanOrEqual(3 * 7);
});

test("a closed session stays put until a live one needs its place", () => {
  const first = arrange([live("a"), live("b"), live("x", "docs")], [], 2);
  const members = [closed("a"), live("b"), live("x", "docs")];
  expect(admit(first, members, [], 2)).toEqual(first);
  expect(admit(first, [...members, live("c")], [], 2).map(({ slots }) => slots)).toEqual([
    ["c", "b"],
    ["x", null],
    ["a", null],
  ]);
});

test("a project whose sessions have all closed makes way for another's", () => {
  const bands = admit(arrange([live("a")], [], 2), [closed("a"), live("x", "docs")], [], 2);
  expect(bands.map(({ group }) => group)).toEqual(["docs", "shop"]);
});

test("the smallest window keeps no space for the inspector, and a wide one does", () => {
  const [smallest, wide] = [rule(SMALLEST, 9), rule(1400, 9)];
  expect(smallest.columns).toBe(3);
  expect(wide.columns * wide.nodeWidth).toBeLessThan(1400 - INSPECTOR_WIDTH);
});
