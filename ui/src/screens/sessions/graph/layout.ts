import { type Cell, type Shape, shapesOf, type Tie } from "./shapes";

/** What the layout needs to know of a node. */
export interface Member {
  id: string;
  group: string;
  isLive: boolean;
}

/** Whole rows of one group's members, under one heading. */
export interface Band {
  group: string;
  /** It is below every other kind of band, and takes the closed members for which those have no spare slot. */
  isClosed: boolean;
  /** In reading order. */
  slots: (string | null)[];
}

export function cellAt(slot: number, columns: number): Cell {
  return { column: slot % columns, row: Math.floor(slot / columns) };
}

/** Lays the live members out by their ties. The closed take what room is left. */
export function arrange(members: readonly Member[], ties: readonly Tie[], columns: number): Band[] {
  const live = members.filter(({ isLive }) => isLive);
  const bands = [...new Set(live.map(({ group }) => group))].map((group): Band => {
    const ids = live.filter((member) => member.group === group).map(({ id }) => id);
    return { group, isClosed: false, slots: packed(shapesOf(ids, ties, columns), columns) };
  });
  return admit(bands, members, ties, columns);
}

/** Each shape goes in the first place that holds all of it. */
function packed(shapes: Shape[], columns: number): Band["slots"] {
  const slots: Band["slots"] = [];
  for (const shape of shapes) {
    const fits = (corner: number): boolean =>
      [...shape.values()].every(
        ({ column, row }) => (corner % columns) + column < columns && !slots[corner + row * columns + column],
      );
    let corner = 0;
    while (!fits(corner)) corner += 1;
    for (const [id, { column, row }] of shape) slots[corner + row * columns + column] = id;
  }
  return Array.from(
    { length: Math.ceil(slots.length / columns) * columns },
    (_, slot) => slots[slot] ?? null,
  );
}

/** Finds room for new members without moving a live one. A closed one moves only to make way for the live. */
export function admit(
  previous: readonly Band[],
  members: readonly Member[],
  ties: readonly Tie[],
  columns: number,
): Band[] {
  const present = new Map(members.map((member) => [member.id, member]));
  const isLive = (id: string | null): boolean => id !== null && present.get(id)?.isLive === true;
  const kept = previous.map((band) => ({
    ...band,
    slots: band.slots.map((id) => (id && present.has(id) && !(band.isClosed && isLive(id)) ? id : null)),
  }));
  const upper = kept.filter(({ isClosed }) => !isClosed);
  const lower = kept.filter(({ isClosed }) => isClosed);

  function unplaced(): Member[] {
    const placed = new Set([...upper, ...lower].flatMap(({ slots }) => slots));
    return members.filter(({ id }) => !placed.has(id));
  }

  /** Drops the last rows, back to one that holds something worth keeping. */
  function trim(bands: Band[], keeps: (id: string | null) => boolean): void {
    while (bands.length > 0 && !bands.at(-1)?.slots.some(keeps)) bands.pop();
    const slots = bands.at(-1)?.slots;
    slots?.splice(Math.ceil((slots.findLastIndex(keeps) + 1) / columns) * columns);
  }

  function grown(bands: Band[], group: string, isClosed: boolean): Band {
    const last = bands.at(-1);
    const own = isClosed ? bands.find((band) => band.group === group) : last?.group === group && last;
    const band = own || { group, isClosed, slots: [] };
    if (!own) bands.push(band);
    band.slots.push(...Array<null>(columns).fill(null));
    return band;
  }

  function bandForLive(group: string): Band {
    const own = upper.find((band) => band.group === group && !band.slots.every(isLive));
    if (own) return own;
    const dead = upper.find(({ slots }) => !slots.some(isLive));
    if (dead) return Object.assign(dead, { group, slots: dead.slots.map(() => null) });
    trim(upper, isLive);
    return grown(upper, group, false);
  }

  /** Of some slots, the nearest to whatever in the band `id` is tied to, or else the first. */
  function seat(id: string, { slots }: Band, choices: number[]): void {
    const anchor = ties
      .flatMap(({ from, to }) => (to === id ? [from] : from === id ? [to] : []))
      .map((other) => slots.indexOf(other))
      .find((slot) => slot >= 0);
    const cost = (slot: number): number => {
      if (anchor === undefined) return slot;
      const [here, there] = [cellAt(slot, columns), cellAt(anchor, columns)];
      return Math.abs(here.row - there.row) + Math.abs(here.column - there.column - 0.25);
    };
    slots[choices.reduce((best, slot) => (cost(slot) < cost(best) ? slot : best))] = id;
  }

  for (const { id, group } of unplaced().filter((member) => member.isLive)) {
    const band = bandForLive(group);
    const open = slotsOf(band, (held) => !isLive(held));
    const { row } = cellAt(open[0] ?? 0, columns);
    const highest = open.filter((slot) => cellAt(slot, columns).row === row);
    const empty = highest.filter((slot) => !band.slots[slot]);
    seat(id, band, empty.length > 0 ? empty : highest);
  }
  trim(upper, Boolean);

  // A spare slot among the live is worth most to a closed member that is tied to one of them.
  const tied = new Set(ties.flatMap(({ from, to }) => (isLive(from) || isLive(to) ? [from, to] : [])));
  for (const { id, group } of unplaced().sort((a, b) => Number(tied.has(b.id)) - Number(tied.has(a.id)))) {
    const spare = [...upper, ...lower].find((band) => band.group === group && band.slots.includes(null));
    const band = spare ?? grown(lower, group, true);
    seat(
      id,
      band,
      slotsOf(band, (held) => held === null),
    );
  }
  return [...upper, ...lower.filter(({ slots }) => slots.some(Boolean))];
}

function slotsOf({ slots }: Band, matches: (id: string | null) => boolean): number[] {
  return [...slots.keys()].filter((slot) => matches(slots[slot] ?? null));
}
