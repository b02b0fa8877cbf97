import { useMemo, useState } from "react";
import type { Session } from "../../../bindings";
import { type Drawing, draw, type Ruling, rule } from "./geometry";
import { admit, arrange, type Band } from "./layout";
import type { Tie } from "./shapes";

interface Arrangement {
  roll: string;
  width: number;
  ruling: Ruling;
  bands: Band[];
}

/** Where each session is drawn. Only the owner moves a live one: by resizing the window, or by calling `tidy`. */
export function useDrawing(
  sessions: Session[],
  ties: Tie[],
  width: number,
): { drawing: Drawing; tidy: () => void } {
  const members = sessions.map(({ id, project, status }) => ({
    id,
    group: project,
    isLive: status !== "CLOSED",
  }));
  const roll = members.map(({ id, isLive }) => `${id} ${isLive}`).join();
  function afresh(previous?: Arrangement): Arrangement {
    const ruling = rule(width, members.filter(({ isLive }) => isLive).length);
    // Dragging the window's edge would otherwise run dagre in every frame.
    if (previous?.ruling.columns === ruling.columns) return { ...previous, width, ruling };
    return { roll, width, ruling, bands: arrange(members, ties, ruling.columns) };
  }
  const [current, setCurrent] = useState(() => afresh());
  if (current.width !== width) setCurrent(afresh(current));
  else if (current.roll !== roll) {
    setCurrent({ ...current, roll, bands: admit(current.bands, members, ties, current.ruling.columns) });
  }

  const drawing = useMemo(() => draw(current.bands, current.ruling), [current]);
  return { drawing, tidy: () => setCurrent(afresh()) };
}
