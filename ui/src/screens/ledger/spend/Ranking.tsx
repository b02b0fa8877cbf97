import { type ReactElement, type ReactNode, useState } from "react";
import type { SpendRow } from "../../../bindings";
import { Button } from "../../../design/Button";
import { Section } from "../../../design/Section";
import { shortCount } from "../../../design/text/tokens";
import { Verbatim } from "../../../design/Verbatim";
import { HistoryBadge } from "../../../entities/session/HistoryBadge";
import { Bar } from "./Bar";
import { estimate, inFull } from "./figures";

const AT_FIRST = 8;

interface RankingProps {
  by: string;
  about?: string;
  /** Largest first. */
  rows: SpendRow[];
  /** The keys of rows that may have spent more than was seen. */
  partial?: string[];
  children?: ReactNode;
}

export function Ranking({ by, about, rows, partial = [], children }: RankingProps): ReactElement {
  const [isWhole, setWhole] = useState(false);
  const more = rows.length > AT_FIRST && (
    <Button variant="quiet" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
      {isWhole ? "Show the largest" : `Show all ${rows.length}`}
    </Button>
  );
  return (
    <Section
      title={`By ${by}`}
      about={rows.length ? about : `No ${by} was seen to spend in this period.`}
      actions={more}
    >
      {rows.length > 0 && (
        <ol className="panel ranking">
          {rows.slice(0, isWhole ? undefined : AT_FIRST).map((row) => (
            <li key={row.key} title={`${row.label}: ${inFull(row)}`}>
              <span className="ranking-label">
                <span className="truncate">
                  <Verbatim text={row.label} />
                </span>
                {row.is_history && <HistoryBadge />}
              </span>
              <Bar row={row} most={rows[0]?.total ?? 0} along="width" />
              <span>
                {partial.includes(row.key) && "at least "}
                {shortCount(row.total)}
                <span className="visually-hidden"> tokens</span>
              </span>
              <span className="faint">
                {estimate(partial.includes(row.key) ? { ...row, dollars: null } : row)}
              </span>
            </li>
          ))}
        </ol>
      )}
      {children}
    </Section>
  );
}
