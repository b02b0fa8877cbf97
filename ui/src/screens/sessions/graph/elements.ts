import { type Edge, MarkerType, type Node, Position, type Rect } from "@xyflow/react";
import type { Project, Session } from "../../../bindings";
import type { Drawing } from "./geometry";

export type SessionElement = Node<{ session: Session }, "session">;
export type HeadingElement = Node<{ project: Project; live: number; continued: boolean }, "heading">;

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
): (SessionElement | HeadingElement)[] {
  const headings = drawing.headings.flatMap(({ group, box }, index): HeadingElement[] => {
    const project = projects.find(({ id }) => id === group);
    if (!project) return [];
    const live = sessions.filter(
      (session) => session.project === group && session.status !== "CLOSED",
    ).length;
    const continued = drawing.headings.findIndex((heading) => heading.group === group) < index;
    return [{ id: `heading-${index}`, type: "heading", data: { project, live, continued }, ...placed(box) }];
  });
  const cards = sessions.flatMap((session): SessionElement[] => {
    const box = drawing.nodes.get(session.id);
    return box ? [{ id: session.id, type: "session", data: { session }, ...placed(box) }] : [];
  });
  return [...headings, ...cards];
}

export function edgesOf(sessions: Session[]): Edge[] {
  const titles = new Map(sessions.map(({ id, title }) => [id, title]));
  return sessions.flatMap(({ id, title, predecessor }): Edge[] => {
    if (!predecessor || !titles.has(predecessor)) return [];
    return [
      {
        id: `${predecessor}>${id}`,
        type: "succession",
        source: predecessor,
        target: id,
        ariaLabel: `${title} took over from ${titles.get(predecessor)}`,
        markerEnd: {
          type: MarkerType.Arrow,
          width: 16,
          height: 16,
          strokeWidth: 1.2,
          color: "var(--line-control)",
        },
      },
    ];
  });
}
