import type { ReactElement } from "react";
import type { SpendRow } from "../../../bindings";
import { PARTS } from "./figures";

/** A row's tokens, stacked by kind, where `most` fills the track. */
export function Bar({
  row,
  most,
  along,
}: {
  row: SpendRow;
  most: number;
  along: "width" | "height";
}): ReactElement {
  return (
    <span className="spend-bar" data-along={along} style={{ [along]: `${(100 * row.total) / (most || 1)}%` }}>
      {PARTS.map(([part]) => (
        <span key={part} data-part={part} style={{ flexGrow: row.tokens[part] }} />
      ))}
    </span>
  );
}
