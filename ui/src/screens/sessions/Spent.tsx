import { Coins, Shrink } from "lucide-react";
import type { ReactElement } from "react";
import type { Vitals } from "../../bindings";
import { plural } from "../../design/text/plural";
import { shortCount, tokensSpent } from "../../design/text/tokens";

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
      <span
        role="img"
        aria-label={tokensSpent(tokens)}
        title={`Spent, with its lanes: ${tokensSpent(tokens)}`}
      >
        {tokens.state === "KNOWN" ? (
          <>
            <Coins aria-hidden />
            {shortCount(tokens.value)}
          </>
        ) : (
          "spend unknown"
        )}
      </span>
    </span>
  );
}
