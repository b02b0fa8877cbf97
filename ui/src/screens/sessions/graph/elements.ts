import { type Edge, MarkerType, type Node, Position, type Rect } from "@xyflow/react";
import type { Lane, Project, Session } from "../../../bindings";
import type { Tone } from "../../../design/tone";
import { foldLanes } from "../lanes/fold";
import { type Drawing, type LabelPlace, labelPlace, laneBox } from "./geometry";
import { type Link, styleOf } from "./links";

export type SessionElement = Node<{ session: Session }, "session">;
export type HeadingElement = Node<{ project: Project; live: number; continued: boolean }, "heading">;
export type LaneElement = Node<{ lane: Lane }, "lane">;
export type FoldElement = Node<{ session: string; lanes: Lane[]; alone: boolean }, "fold">;
export type LinkElement = Edge<{ path: string; labels?: Labels }, "link">;
/** The labels of all the edges that pass one spot, which the first of them draws. */
type Labels = LabelPlace & { all: { text: string; tone: Tone; title: string }[] };
type Element = SessionElement | HeadingElement | LaneElement | FoldElement;

const FOLD_WIDTH = 28;

/** Sizes and handles are given outright, so React Flow has nothing to measure and nothing flickers on an event. */
function placed({ x, y, width, height }: Rect): Pick<Node, "position" | "width" | "height" | "handles"> {
  const handle = { y: height / 2, width: 0, height: 0 };
  return {
    position: { x, y },
    width,
    height,
    handles: [
      { ...handle, type: "target", position: Position.Left, x: 0 },
      { ...handle, type: "source", position: Position.Right, x: width },
    ],
  };
}

export function nodesOf(
  drawing: Drawing,
  projects: Project[],
  sessions: Session[],
  lanes: Lane[],
  now: number,
): Element[] {
  const headings = drawing.headings.flatMap(({ group, box }, index): HeadingElement[] => {
    const project = projects.find(({ id }) => id === group);
    if (!project) return [];
    const live = sessions.filter(
      (session) => session.project === group && session.status !== "CLOSED",
    ).length;
    const continued = drawing.headings.findIndex((heading) => heading.group === group) < index;
    return [{ id: `heading-${index}`, type: "heading", data: { project, live, continued }, ...placed(box) }];
  });
  const sessionNodes = sessions.flatMap((session): Element[] => {
    const box = drawing.nodes.get(session.id);
    if (!box) return [];
    const own = lanes.filter((lane) => lane.session === session.id);
    return [
      { id: session.id, type: "session", data: { session }, ...placed(box) },
      ...lanesUnder(session.id, box, own, drawing, now),
    ];
  });
  return [...headings, ...sessionNodes];
}

function lanesUnder(
  session: string,
  parent: Rect,
  lanes: Lane[],
  { ruling }: Drawing,
  now: number,
): Element[] {
  const { shown, folded } = foldLanes(lanes, ruling.laneSlots, now);
  const last = Math.max(0, shown.length - 1);
  const elements = shown.map((lane, slot): Element => {
    const box = laneBox(parent, slot, ruling);
    if (folded.length > 0 && slot === last) box.width -= FOLD_WIDTH;
    return { id: lane.id, type: "lane", data: { lane }, ...placed(box) };
  });
  if (folded.length === 0) return elements;
  const alone = shown.length === 0;
  const slot = laneBox(parent, last, ruling);
  const box = alone ? slot : { ...slot, x: slot.x + slot.width - FOLD_WIDTH, width: FOLD_WIDTH };
  return [
    ...elements,
    { id: `fold-${session}`, type: "fold", data: { session, lanes: folded, alone }, ...placed(box) },
  ];
}

export function laneLinks(nodes: Element[]): Link[] {
  return nodes.flatMap(({ id, type, data }): Link[] => {
    if (type === "lane") return [{ kind: "lane", from: data.lane.session, to: id }];
    return type === "fold" && data.alone ? [{ kind: "lane", from: data.session, to: id }] : [];
  });
}

/** The selected session's edges stand out, and are drawn last, so they can be followed where several share a gap. */
export function edgesOf(links: Link[], nodes: Element[], selected: string | null): LinkElement[] {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const isLit = ({ from, to }: Link): boolean => from === selected || to === selected;
  const spots = new Map<string, Labels>();
  const said = new Set<string>();
  return links
    .toSorted((a, b) => Number(isLit(a)) - Number(isLit(b)))
    .flatMap((link): LinkElement[] => {
      const [from, to] = [byId.get(link.from), byId.get(link.to)];
      if (!from || !to) return [];
      const { verb, path, track, colour, arrow, dashes, label } = styleOf(link);
      const color = isLit(link) && !label ? "var(--accent)" : colour;
      const name = `${nameOf(from)} ${verb} ${nameOf(to)}${link.detail ? `: ${link.detail}` : ""}`;
      let labels: Labels | undefined;
      // Ten sessions that share a file are one chain of edges, which needs saying once in a project.
      const saying = `${link.kind} ${link.detail} ${from.type === "session" && from.data.session.project} ${isLit(link)}`;
      if (label && (arrow || !said.has(saying))) {
        said.add(saying);
        const { x, y, endsThere } = labelPlace(boxOf(from), boxOf(to), label.rim);
        const own = { text: label.text, tone: label.tone, title: name };
        const taken = spots.get(`${x} ${y}`);
        if (taken) taken.all.push(own);
        else {
          labels = { x, y, endsThere, all: [own] };
          spots.set(`${x} ${y}`, labels);
        }
      }
      return [
        {
          id: `${link.kind}:${from.id}>${to.id}`,
          type: "link",
          source: from.id,
          target: to.id,
          data: {
            path: path(boxOf(from), boxOf(to), label?.rim, track),
            labels,
          },
          ariaLabel: name,
          style: { stroke: color, strokeDasharray: dashes },
          markerEnd: arrow
            ? { type: MarkerType.Arrow, width: 16, height: 16, strokeWidth: 1.2, color }
            : undefined,
        },
      ];
    });
}

function boxOf({ position, width = 0, height = 0 }: Element): Rect {
  return { ...position, width, height };
}

function nameOf({ type, data }: Element): string {
  if (type === "session") return data.session.title;
  return type === "lane" ? `the ${data.lane.kind} lane` : "earlier lanes";
}
