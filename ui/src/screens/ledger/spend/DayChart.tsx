import type { ReactElement } from "react";
import type { SpendRow } from "../../../bindings";
import { shortCount } from "../../../design/text/tokens";
import { useNow } from "../../../design/text/useNow";
import { Bar } from "./Bar";
import { inFull, lastDays } from "./figures";

const MOST_LABELS = 7;

export function DayChart({ rows, days }: { rows: SpendRow[]; days: number }): ReactElement {
  const most = Math.max(...rows.map(({ total }) => total));
  const labelEvery = Math.ceil(days / MOST_LABELS);
  return (
    <div className="day-chart">
      <div className="day-chart-scale" aria-hidden>
        <span>{shortCount(most)}</span>
        <span>{shortCount(most / 2)}</span>
        <span>0</span>
      </div>
      <ol aria-label="Tokens by day">
        {lastDays(days, useNow()).map(({ key, name }, index) => {
          const row = rows.find((it) => it.key === key);
          const words = `${name}: ${row ? inFull(row) : "nothing seen"}`;
          return (
            <li key={key} title={words} aria-label={words}>
              {row && <Bar row={row} most={most} along="height" />}
              {(days - 1 - index) % labelEvery === 0 && <small aria-hidden>{name}</small>}
            </li>
          );
        })}
      </ol>
    </div>
  );
}
