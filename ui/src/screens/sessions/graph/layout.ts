import { graphlib, layout as rankGraph } from "@dagrejs/dagre";

/** What the layout needs to know of a node. */
export interface Member {
  id: string;
  group: string;
  /** The node that an edge to this one comes from. */
  parent?: string | null;
}

interface Cell {
  column: number;
  row: number;
}

/** A grid of one group's members. Shelves are stacked, so only the last can gain a row without moving others. */
export interface Shelf {
  group: string;
  rows: number;
  cells: ReadonlyMap<string, Cell>;
}

/**
 * Gives each member a cell. Whatever `previous` placed keeps its cell, so nothing moves as members come and go: a
 * group whose shelves are full continues on a new one at the bottom. With no `previous`, each group gets one shelf.
 */
export function arrange(previous: readonly Shelf[], members: readonly Member[], columns: number): Shelf[] {
  const present = new Set(members.map(({ id }) => id));
  const grids = previous.map(({ group, rows, cells }) => {
    const grid = new Grid(group, columns, rows);
    for (const [id, cell] of cells) if (present.has(id)) grid.put(id, cell);
    return grid;
  });
  while (grids.at(-1)?.cells.size === 0) grids.pop();

  function addShelf(group: string): Grid {
    const grid = new Grid(group, columns, 1);
    grids.push(grid);
    return grid;
  }

  for (const group of new Set(members.map((member) => member.group))) {
    const own = members.filter((member) => member.group === group);
    if (!grids.some((grid) => grid.group === group)) {
      const grid = addShelf(group);
      for (const family of families(own)) grid.putTogether(family);
    }
    for (const { id, parent } of own) {
      const shelves = grids.filter((grid) => grid.group === group);
      if (shelves.some((grid) => grid.cells.has(id))) continue;
      if (parent && shelves.some((grid) => grid.putBeside(id, parent))) continue;
      const withRoom = shelves.find((grid) => grid.hasRoom() || grid === grids.at(-1));
      (withRoom ?? addShelf(group)).putTogether(alone(id));
    }
  }
  return grids.map(({ group, rows, cells }) => ({ group, rows, cells }));
}

function alone(id: string): Map<string, Cell> {
  return new Map([[id, { column: 0, row: 0 }]]);
}

/** The shape of each set of members that edges join, with edges running left to right. Oldest first. */
function families(members: readonly Member[]): Map<string, Cell>[] {
  const graph = new graphlib.Graph();
  for (const { id } of members) graph.setNode(id);
  for (const { id, parent } of members) {
    if (parent && graph.hasNode(parent)) graph.setEdge(parent, id);
  }
  return graphlib.alg.components(graph).map((ids) => {
    if (ids.length === 1 && ids[0]) return alone(ids[0]);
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
    readonly group: string,
    private readonly columns: number,
    public rows: number,
  ) {}

  hasRoom(): boolean {
    return this.cells.size < this.columns * this.rows;
  }

  put(id: string, cell: Cell): void {
    this.cells.set(id, cell);
    this.taken.add(`${cell.column},${cell.row}`);
    this.rows = Math.max(this.rows, cell.row + 1);
  }

  /** To the right of `parent`, if that is on this shelf and the cell is free. */
  putBeside(id: string, parent: string): boolean {
    const anchor = this.cells.get(parent);
    const beside = anchor && { column: anchor.column + 1, row: anchor.row };
    if (!beside || !this.fits(beside)) return false;
    this.put(id, beside);
    return true;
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

  /** Cells in reading order. */
  private nth(index: number): Cell {
    return { column: index % this.columns, row: Math.floor(index / this.columns) };
  }

  private fits(cell: Cell): boolean {
    return cell.column < this.columns && this.isFree(cell);
  }

  private isFree({ column, row }: Cell): boolean {
    return !this.taken.has(`${column},${row}`);
  }
}
