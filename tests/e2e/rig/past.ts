/** Claude Code transcripts from before Watchbill, for when there must be more than a real CLI could make in time. */
import { randomUUID } from "node:crypto";
import { utimesSync } from "node:fs";
import { join } from "node:path";
import type { World } from "./world";

const HOUR = 3_600_000;

/** Each reply is of 1,000 tokens. */
export function pastSession(world: World, cwd: string, hoursAgo: number, replies = 1): void {
  const thread = randomUUID();
  const timestamp = new Date(Date.now() - hoursAgo * HOUR);
  const usage = { input_tokens: 900, output_tokens: 100 };
  const lines = Array.from({ length: replies }, (_, index) => {
    const message = { id: `${thread}-${index}`, model: "claude-sonnet-4-5", usage };
    return `${JSON.stringify({ type: "assistant", cwd, timestamp, message })}\n`;
  });
  const file = join(world.home, ".claude/projects", cwd.replace(/\W/g, "-"), `${thread}.jsonl`);
  world.write(file, lines.join(""));
  utimesSync(file, timestamp, timestamp);
}
