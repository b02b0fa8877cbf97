import { expect, test } from "vitest";
import { arrange, type Member, type Shelf } from "./layout";

const member = (id: string, group = "shop", parent: string | null = null): Member => ({ id, group, parent });

/** Where each member is on the whole canvas, as `column,row`. */
function places(shelves: Shelf[]): Record<string, string> {
  const found: Record<string, string> = {};
  let top = 0;
  for (const shelf of shelves) {
    for (const [id, { column, row }] of shelf.cells) found[id] = `${column},${top + row}`;
    top += shelf.rows;
  }
  return found;
}

test("members fill rows in order, one shelf to a group", () => {
  const members = [member("a"), member("x", "docs"), member("b"), member("c")];
  expect(places(arrange([], members, 2))).toEqual({ a: "0,0", b: "1,0", c: "0,1", x: "0,2" });
});

test("a fresh layout sets children to the right of their parent", () => {
  const members = [member("a"), member("b"), member("c", "shop", "a"), member("d", "shop", "a")];
  const { a, b, c, d } = places(arrange([], members, 3));
  expect([c, d].sort()).toEqual(["1,0", "1,1"]);
  expect([a?.[0], b]).toEqual(["0", expect.any(String)]);
});

test("a chain longer than the row wraps", () => {
  const chain = [member("a"), member("b", "shop", "a"), member("c", "shop", "b")];
  expect(places(arrange([], chain, 2))).toEqual({ a: "0,0", b: "1,0", c: "0,1" });
});

test("a late successor lands beside its predecessor, even past a gap", () => {
  const before = arrange([], [member("gone"), member("a")], 3);
  expect(places(arrange(before, [member("a"), member("b", "shop", "a")], 3))).toEqual({ a: "1,0", b: "2,0" });
});

test("a full shelf with another below it continues at the bottom", () => {
  const members = [member("a"), member("b"), member("x", "docs")];
  const after = arrange(arrange([], members, 2), [...members, member("c")], 2);
  expect(places(after)).toEqual({ a: "0,0", b: "1,0", x: "0,1", c: "0,2" });
});

test("nothing moves or overlaps, whatever comes and goes", () => {
  let seed = 7;
  const random = (below: number): number => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  let members: Member[] = [];
  let shelves: Shelf[] = [];
  for (let step = 0; step < 400; step += 1) {
    const other = members[random(members.length + 1)];
    members =
      random(3) === 0
        ? members.filter((each) => each !== other)
        : [...members, member(`s${step}`, `p${random(1 + Math.floor(step / 80))}`, other?.id)];
    const before = places(shelves);
    shelves = arrange(shelves, members, 4);
    const after = places(shelves);
    expect(members.filter(({ id }) => id in before && before[id] !== after[id])).toEqual([]);
    expect(new Set(Object.values(after)).size).toBe(members.length);
  }
});
