import { graphlib, layout as rankGraph } from "@dagrejs/dagre";

/** What the layout needs to know of a node. */
export interface Member {
  id: string;
  group: string;
  /** The node that an edge to this one comes from. */
  parent?: string | null;
}

export interface Cell {
  column: number;
  row: number;
}

/** One group's grid. Shelves are stacked, so a shelf that gains a row would push down all those below it. */
export interface Shelf {
  group: string;
  rows: number;
  cells: ReadonlyMap<string, Cell>;
}

/**
 * Gives each member a cell. Whatever `previous` placed keeps its cell, and no shelf but the last changes height, so
 * nothing moves as members come and go. Pass no shelves to lay everything out afresh, within `columns`.
 */
export function arrange(previous: readonly Shelf[], members: readonly Member[], columns: number): Shelf[] {
  const groups = [...new Set([...previous, ...members].map(({ group }) => group))];
  return groups.map((group, index) => {
    const before = previous[index];
    const own = members.filter((member) => member.group === group);
    const grid = new Grid(columns, before && index < previous.length - 1 ? before.rows : Infinity);

    for (const { id } of own) {
      const cell = before?.cells.get(id);
      if (cell) grid.put(id, cell);
    }
    for (const family of before ? [] : families(own)) grid.putTogether(family);
    for (const { id, parent } of own) {
      if (!grid.cells.has(id)) grid.putNear(id, parent);
    }

    const rows = [...grid.cells.values()].reduce(
      (most, { row }) => Math.max(most, row + 1),
      before?.rows ?? 1,
    );
    return { group, rows, cells: grid.cells };
  });
}

/** The shape of each set of members that edges join, with edges running left to right. Oldest first. */
function families(members: readonly Member[]): Map<string, Cell>[] {
  const graph = new graphlib.Graph();
  for (const { id } of members) graph.setNode(id);
  for (const { id, parent } of members) {
    if (parent && graph.hasNode(parent)) graph.setEdge(parent, id);
  }
  return graphlib.alg.components(graph).map((ids) => {
    if (ids.length === 1) return new Map(ids.map((id) => [id, { column: 0, row: 0 }]));
    // With nodes one unit square and no gaps, dagre's coordinates are cells.
    const family = new graphlib.Graph().setGraph({
      rankdir: "LR",
      align: "UL",
      nodesep: 0,
      ranksep: 0,
      edgesep: 0,
    });
    for (const id of ids) family.setNode(id, { width: 1, height: 1 });
    for (const { v, w } of ids.flatMap((id) => graph.outEdges(id) ?? [])) family.setEdge(v, w, {});
    rankGraph(family);
    return new Map(
      ids.map((id) => [id, { column: Math.floor(family.node(id).x), row: Math.floor(family.node(id).y) }]),
    );
  });
}

class Grid {
  readonly cells = new Map<string, Cell>();
  private readonly taken = new Set<string>();
  private firstFree = 0;

  constructor(
    private readonly columns: number,
    private readonly rows: number,
  ) {}

  put(id: string, cell: Cell): void {
    this.cells.set(id, cell);
    this.taken.add(`${cell.column},${cell.row}`);
  }

  /** Beside its parent if there is room, and otherwise in the first free cell. */
  putNear(id: string, parent: Member["parent"]): void {
    const anchor = parent ? this.cells.get(parent) : undefined;
    const beside = anchor && { column: anchor.column + 1, row: anchor.row };
    this.put(id, beside && this.fits(beside) ? beside : this.nth(this.skipTaken()));
  }

  /** In the first place that holds the whole shape. A shape too wide for the grid is left unplaced. */
  putTogether(shape: ReadonlyMap<string, Cell>): void {
    if ([...shape.values()].some(({ column }) => column >= this.columns)) return;
    for (let index = this.skipTaken(); ; index += 1) {
      const corner = this.nth(index);
      const moved = [...shape].map(([id, { column, row }]) => ({
        id,
        cell: { column: corner.column + column, row: corner.row + row },
      }));
      if (moved.every(({ cell }) => this.fits(cell))) {
        for (const { id, cell } of moved) this.put(id, cell);
        return;
      }
    }
  }

  private skipTaken(): number {
    while (!this.isFree(this.nth(this.firstFree))) this.firstFree += 1;
    return this.firstFree;
  }

  /** Cells in reading order. Once its rows are full, the grid grows to the right. */
  private nth(index: number): Cell {
    return index < this.columns * this.rows
      ? { column: index % this.columns, row: Math.floor(index / this.columns) }
      : { column: Math.floor(index / this.rows), row: index % this.rows };
  }

  private fits(cell: Cell): boolean {
    return cell.column < this.columns && this.isFree(cell);
  }

  private isFree({ column, row }: Cell): boolean {
    return !this.taken.has(`${column},${row}`);
  }
}
