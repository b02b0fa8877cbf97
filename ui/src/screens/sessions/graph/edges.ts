import { type Edge, MarkerType, type Rect, type XYPosition } from "@xyflow/react";
import type { Tone } from "../../../design/tone";
import type { Drawing } from "./geometry";
import { type Link, styleOf } from "./links";
import { clearSpot, router } from "./routes";

export type LinkElement = Edge<
  { points: XYPosition[]; name?: string; label?: { text: string; tone: Tone; box: Rect } },
  "link"
>;

/**
 * The edges between sessions. The selected session's stand out: they are drawn last, and are the first to be given
 * room for their labels. Then come those with the least choice, and a label with no room left is not drawn.
 */
export function edgesOf(
  links: Link[],
  { nodes, width, rowHeight }: Drawing,
  titles: ReadonlyMap<string, string>,
  selected: string | null,
): LinkElement[] {
  const route = router(rowHeight);
  const routed = links.flatMap((link) => {
    const [from, to] = [nodes.get(link.from), nodes.get(link.to)];
    if (!from || !to || from === to) return [];
    const style = styleOf(link);
    const isLit = link.from === selected || link.to === selected;
    const way = route({ from, to, bundle: `${link.kind} ${link.from}`, label: style.label?.text });
    return [{ link, style, isLit, band: from.band, ...way }];
  });

  const labels: Rect[] = [];
  const said = new Set<string>();
  return routed
    .sort((a, b) => Number(b.isLit) - Number(a.isLit) || a.spots.length - b.spots.length)
    .map(({ link, style, isLit, band, points, spots }): LinkElement => {
      const { kind, from, to, detail } = link;
      const { verb, colour, arrow, dashes, label } = style;
      // Ten sessions that share a file are one chain of edges, which needs saying once in a project.
      const saying = `${kind} ${detail} ${band} ${isLit}`;
      const box = label && (arrow || !said.has(saying)) ? clearSpot(spots, labels, width) : undefined;
      if (box) {
        labels.push(box);
        said.add(saying);
      }
      const color = isLit && !label ? "var(--accent)" : colour;
      const name = `${titles.get(from)} ${verb} ${titles.get(to)}${detail ? `: ${detail}` : ""}`;
      return {
        id: `${kind}:${from}>${to}`,
        type: "link",
        source: from,
        target: to,
        data: { points, name, label: label && box && { ...label, box } },
        ariaLabel: name,
        style: { stroke: color, strokeDasharray: dashes, strokeWidth: isLit ? 1.75 : undefined },
        markerEnd: arrow
          ? {
              type: MarkerType.Arrow,
              width: 20,
              height: 20,
              markerUnits: "userSpaceOnUse",
              strokeWidth: 1.4,
              color,
            }
          : undefined,
      };
    })
    .reverse();
}
