import { useMemo, useState } from "react";
import type { Session } from "../../../bindings";
import { type Drawing, draw, type Ruling, rule } from "./geometry";
import { arrange, type Shelf } from "./layout";

interface Arrangement {
  sessions: Session[];
  width: number;
  ruling: Ruling;
  shelves: Shelf[];
}

/** Where each session is drawn. Only the owner moves a node: by resizing the window, or by calling `tidy`. */
export function useDrawing(sessions: Session[], width: number): { drawing: Drawing; tidy: () => void } {
  function rearrange(previous?: Arrangement): Arrangement {
    const ruling = previous?.ruling ?? rule(width, sessions.length);
    const members = sessions.map(({ id, project, predecessor }) => ({
      id,
      group: project,
      parent: predecessor,
    }));
    return { sessions, width, ruling, shelves: arrange(previous?.shelves ?? [], members, ruling.columns) };
  }
  const [current, setCurrent] = useState(() => rearrange());
  if (current.width !== width) setCurrent(rearrange());
  else if (current.sessions !== sessions) setCurrent(rearrange(current));

  const drawing = useMemo(() => draw(current.shelves, current.ruling), [current]);
  return { drawing, tidy: () => setCurrent(rearrange()) };
}
