import { Shrink } from "lucide-react";
import type { ReactElement } from "react";
import type { Vitals } from "../../bindings";
import { plural } from "../../text/plural";
import { tokensSpent } from "../../text/tokens";

/** Tokens spent and, if there were any, compactions. */
export function Spent({ vitals: { tokens, compactions } }: { vitals: Vitals }): ReactElement {
  const compacted = plural(compactions, "compaction");
  return (
    <span className="spent">
      {compactions > 0 && (
        <span role="img" aria-label={compacted} title={compacted}>
          <Shrink aria-hidden />
          {compactions}
        </span>
      )}
      <span title="Spent so far, with its lanes">{tokensSpent(tokens)}</span>
    </span>
  );
}
