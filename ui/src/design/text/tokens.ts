import type { Observed } from "../../bindings";

const SHORT = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

/** A count to three figures: "950", "12.3k", "1.2M". */
export function shortCount(count: number): string {
  return SHORT.format(count).replace("K", "k");
}

export function tokensSpent(tokens: Observed<number>): string {
  return tokens.state === "KNOWN" ? `${shortCount(tokens.value)} tokens` : "tokens unknown";
}
