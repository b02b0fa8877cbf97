import type { SpendRow, Tokens } from "../../../bindings";

const DOLLARS = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });

/** The kinds of token, in the order that a bar stacks them. */
export const PARTS: Array<[keyof Tokens, string]> = [
  ["output", "Output"],
  ["input", "Input"],
  ["cache_write", "Cache write"],
  ["cache_read", "Cache read"],
];

/** Where some of it has no price, the rest is a floor, and so is rounded down. */
export function estimate({
  dollars,
  dollars_at_least,
}: Pick<SpendRow, "dollars" | "dollars_at_least">): string {
  if (dollars === null) {
    const cents = Math.floor((dollars_at_least ?? 0) * 100 + 1e-6);
    return cents > 0 ? `at least ${DOLLARS.format(cents / 100)}` : "cost unknown";
  }
  return dollars > 0 && dollars < 0.01 ? "< $0.01" : `≈ ${DOLLARS.format(dollars)}`;
}

/** It has a whole cost only if each of the rows has. */
export function summed(key: string, label: string, rows: SpendRow[]): SpendRow {
  const sum = (figure: (row: SpendRow) => number | null): number =>
    rows.reduce((total, row) => total + (figure(row) ?? 0), 0);
  return {
    key,
    label,
    tokens: Object.fromEntries(PARTS.map(([part]) => [part, sum(({ tokens }) => tokens[part])])) as Tokens,
    total: sum(({ total }) => total),
    dollars: rows.some(({ dollars }) => dollars === null) ? null : sum(({ dollars }) => dollars),
    dollars_at_least: sum(({ dollars, dollars_at_least }) => dollars ?? dollars_at_least),
    is_history: false,
  };
}

/** A row's exact figures. */
export function inFull(row: SpendRow): string {
  const { total, tokens } = row;
  const parts = PARTS.map(([part, name]) => `${tokens[part].toLocaleString("en")} ${name.toLowerCase()}`);
  return `${total.toLocaleString("en")} tokens (${parts.join(", ")}), ${estimate(row)}`;
}

/** The `count` local days that end today, oldest first, keyed as the report keys them. */
export function lastDays(count: number, now: number): Array<{ key: string; name: string }> {
  const today = new Date(now);
  return Array.from({ length: count }, (_, index) => {
    const day = new Date(today.getFullYear(), today.getMonth(), today.getDate() - (count - 1 - index));
    const key = [day.getFullYear(), day.getMonth() + 1, day.getDate()]
      .map((part) => String(part).padStart(2, "0"))
      .join("-");
    return { key, name: day.toLocaleDateString("en", { month: "short", day: "numeric" }) };
  });
}
