import type { Said, ToolCall } from "../../../bindings";
import { plural } from "../../../design/text/plural";

export interface Call extends ToolCall {
  cursor: string;
}

/** Calls that follow each other, or one other thing. */
export type Row = { key: string; calls: Call[] } | { key: string; said: Said };

/**
 * A subagent is never folded into a run. A run grows at either end, so `keys` remembers which run each call was in,
 * and what the reader has opened stays open.
 */
export function rowsOf(all: Said[], keys: Map<string, string>): Row[] {
  const rows: Row[] = [];
  for (const said of all) {
    const { cursor, part } = said;
    const last = rows.at(-1);
    if (part.kind !== "call" || part.lane !== null) rows.push({ key: cursor, said });
    else if (last && "calls" in last) last.calls.push({ ...part, cursor });
    else rows.push({ key: cursor, calls: [{ ...part, cursor }] });
  }
  const taken = new Set<string>();
  for (const row of rows) {
    if (!("calls" in row)) continue;
    const known = row.calls.map(({ cursor }) => keys.get(cursor)).find((key) => key && !taken.has(key));
    row.key = known ?? `run ${keys.size} ${row.key}`;
    taken.add(row.key);
    for (const { cursor } of row.calls) keys.set(cursor, row.key);
  }
  return rows;
}

/** Such as "6 calls, 2 files". An edit that failed changed no file. */
export function tally(calls: Call[]): string {
  const edits = calls.filter(({ has_failed }) => !has_failed);
  const files = new Set(edits.flatMap(({ diff }) => diff?.match(/^diff --git .*/gm) ?? []));
  return [plural(calls.length, "call"), ...(files.size > 0 ? [plural(files.size, "file")] : [])].join(", ");
}
