import type { ReactElement } from "react";

const KEYCAPS: Record<string, string> = { Escape: "Esc", ArrowDown: "↓", ArrowUp: "↑" };

export function Chord({ chord }: { chord: string }): ReactElement {
  return <kbd>{KEYCAPS[chord] ?? chord.replace("+", " ")}</kbd>;
}
