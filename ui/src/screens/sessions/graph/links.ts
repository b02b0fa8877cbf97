import type { Rect } from "@xyflow/react";
import type { Session } from "../../../bindings";
import { hang, route } from "./geometry";

interface LinkStyle {
  /** Reads between the two ends' names. */
  verb: string;
  path: (from: Rect, to: Rect) => string;
  colour: string;
  arrow: boolean;
  dashes?: string;
}

/** A new kind of edge is a line here, and a function that finds its links. */
export const LINK_STYLES = {
  succession: { verb: "was followed by", path: route, colour: "var(--line-control)", arrow: true },
  lane: { verb: "started", path: hang, colour: "var(--line-control)", arrow: false },
} satisfies Record<string, LinkStyle>;

/** A relation between any two nodes, by id. It is drawn while both are. */
export interface Link {
  kind: keyof typeof LINK_STYLES;
  from: string;
  to: string;
}

export function styleOf({ kind }: Link): LinkStyle {
  return LINK_STYLES[kind];
}

export function successions(sessions: Session[]): Link[] {
  return sessions.flatMap(({ id, predecessor }): Link[] =>
    predecessor ? [{ kind: "succession", from: predecessor, to: id }] : [],
  );
}
