import { type Node, Position, type Rect } from "@xyflow/react";
import type { Lane, Project } from "../../../bindings";
import type { TitledSession } from "../../../estate/sessions";
import { foldLanes } from "../lanes/fold";
import type { LinkElement } from "./edges";
import { type Drawing, laneBox } from "./geometry";
import { hang } from "./routes";

export type SessionElement = Node<{ session: TitledSession }, "session">;
export type HeadingElement = Node<{ project: Project; note: string }, "heading">;
export type LaneElement = Node<{ lane: Lane }, "lane">;
export type FoldElement = Node<{ session: string; lanes: Lane[]; alone: boolean }, "fold">;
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
  sessions: TitledSession[],
  lanes: Lane[],
  now: number,
): Element[] {
  const headings = drawing.headings.flatMap(({ group, isClosed, box }, index): HeadingElement[] => {
    const project = projects.find(({ id }) => id === group);
    if (!project) return [];
    const live = sessions.filter(
      (session) => session.project === group && session.status !== "CLOSED",
    ).length;
    const continued = drawing.headings.findIndex((heading) => heading.group === group) < index;
    const note = continued ? (isClosed ? "closed" : "continued") : `${live || "none"} live`;
    return [{ id: `heading-${index}`, type: "heading", data: { project, note }, ...placed(box) }];
  });
  const byId = new Map(sessions.map((session) => [session.id, session]));
  // In the order they are drawn, which Tab follows.
  const sessionNodes = [...drawing.nodes].flatMap(([id, box]): Element[] => {
    const session = byId.get(id);
    if (!session) return [];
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
    const box = laneBox(parent, slot);
    if (folded.length > 0 && slot === last) box.width -= FOLD_WIDTH;
    return { id: lane.id, type: "lane", data: { lane }, ...placed(box) };
  });
  if (folded.length === 0) return elements;
  const alone = shown.length === 0;
  const slot = laneBox(parent, last);
  const box = alone ? slot : { ...slot, x: slot.x + slot.width - FOLD_WIDTH, width: FOLD_WIDTH };
  return [
    ...elements,
    { id: `fold-${session}`, type: "fold", data: { session, lanes: folded, alone }, ...placed(box) },
  ];
}

export function laneEdges(nodes: Element[], drawing: Drawing): LinkElement[] {
  return nodes.flatMap(({ id, type, data, position, width = 0, height = 0 }): LinkElement[] => {
    const source = type === "lane" ? data.lane.session : type === "fold" && data.alone && data.session;
    const from = source && drawing.nodes.get(source);
    if (!from) return [];
    const points = hang(from, { ...position, width, height });
    const ariaLabel = type === "lane" ? `It started the ${data.lane.kind} lane` : "It started earlier lanes";
    return [{ id: `lane:${id}`, type: "link", source, target: id, data: { points }, ariaLabel }];
  });
}
