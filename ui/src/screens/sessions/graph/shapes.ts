import { graphlib, layout } from "@dagrejs/dagre";

export interface Tie {
  from: string;
  to: string;
}

export interface Cell {
  column: number;
  row: number;
}

export type Shape = ReadonlyMap<string, Cell>;

/** A node's children are stacked in one column up to this many, and spread over several beyond it. */
const STACK = 3;

/** Lays out each set of nodes that ties join, from left to right and within `columns`. Earlier ties count for more. */
export function shapesOf(ids: readonly string[], ties: readonly Tie[], columns: number): Shape[] {
  const all = new graphlib.Graph({ directed: false });
  for (const id of ids) all.setNode(id);
  for (const [order, tie] of ties.entries()) {
    const { from, to } = tie;
    if (from !== to && all.hasNode(from) && all.hasNode(to) && !all.hasEdge(from, to)) {
      all.setEdge(from, to, { tie, order });
    }
  }
  return graphlib.alg.components(all).map((family) => {
    if (family.length === 1) return new Map(family.map((id) => [id, { column: 0, row: 0 }]));
    // A spanning tree keeps the closest ties short, and dagre fast however much the sessions talk.
    const members = new Set(family);
    const joined = all.filterNodes((id) => members.has(id));
    const tree = graphlib.alg.prim(joined, (edge) => joined.edge(edge).order);
    const kept = tree.edges().map((edge): Tie => joined.edge(edge).tie);
    // Of two siblings, dagre puts the later on top.
    const inOrder = kept.sort((a, b) => ids.indexOf(b.to) - ids.indexOf(a.to));
    return wrapped(ranked(family, inOrder, columns), columns);
  });
}

/** With nodes one unit square and no gaps, dagre's coordinates are cells. */
function ranked(ids: string[], ties: Tie[], columns: number): Shape {
  const graph = new graphlib.Graph().setGraph({
    rankdir: "LR",
    align: "UL",
    nodesep: 0,
    ranksep: 0,
    edgesep: 0,
  });
  for (const id of ids) graph.setNode(id, { width: 1, height: 1 });
  for (const tie of ties) {
    const siblings = ties.filter(({ from }) => from === tie.from);
    const further = siblings.length > STACK ? siblings.indexOf(tie) % (columns - 1) : 0;
    graph.setEdge(tie.from, tie.to, { minlen: 1 + further });
  }
  layout(graph);
  return new Map(
    ids.map((id) => [id, { column: Math.floor(graph.node(id).x), row: Math.floor(graph.node(id).y) }]),
  );
}

/** Dagre knows no greatest width. What is too wide turns back underneath, so a chain's links stay neighbours. */
function wrapped(shape: Shape, columns: number): Shape {
  const cells = new Map<string, Cell>();
  let top = 0;
  for (let turn = 0; cells.size < shape.size; turn += 1) {
    const part = [...shape].filter(([, { column }]) => Math.floor(column / columns) === turn);
    const rows = [...new Set(part.map(([, { row }]) => row))].sort((a, b) => a - b);
    for (const [id, { column, row }] of part) {
      const along = column % columns;
      cells.set(id, { column: turn % 2 ? columns - 1 - along : along, row: top + rows.indexOf(row) });
    }
    top += rows.length;
  }
  return cells;
}
