import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { FakeAgent } from "./fake-agent";
import type { World } from "./world";

const DAY_MS = 86_400_000;
const GOAL =
  "# Checkout that survives a bad network\n\nNo order is lost or charged twice when a request fails.\n";
const POLICY = `laws = ["Never edit a migration that has shipped."]

# The quick one runs at every stop.
[[checks]]
name = "lint"
run = "true"
timeout_seconds = 60

[lanes]
models = ["haiku", "sonnet"]
`;
const RECORDS = [
  ["open", "Does the payment provider honour an idempotency key after 24 hours?"],
  ["decision", "Back off exponentially, capped at 30 s, since the provider limits bursts"],
  ["learning", "The sandbox answers 200 to a declined card; read the body"],
  ["finding", "Login retries on 401 too, which locks the account"],
] as const;

/** Gives the project a week behind it: a goal, a policy, records, a banked lane and daily spend. */
export async function history(world: World): Promise<void> {
  world.watchbill("goal", "--set", GOAL);
  world.write(".watchbill/policy.toml", POLICY);
  world.write("Makefile", "test:\n\ttrue\n");
  world.watchbill("init", "--harness", "claude", "--trust-policy");
  for (const [kind, text] of RECORDS) world.watchbill("record", kind, text, "--evidence", "README.md");

  const agent = new FakeAgent(world);
  await agent.startTurn();
  for (const [daysAgo, size] of [
    [6, 4],
    [5, 9],
    [3, 6],
    [2, 12],
    [1, 7],
  ] as const) {
    const usage = {
      input_tokens: size * 2000,
      cache_creation_input_tokens: size * 5000,
      cache_read_input_tokens: size * 22_000,
      output_tokens: size * 1200,
    };
    const message = { id: `msg_${daysAgo}`, role: "assistant", model: "claude-opus-4-5", usage };
    const timestamp = new Date(Date.now() - daysAgo * DAY_MS).toISOString();
    appendFileSync(
      join(world.home, ".claude/projects/fake", `${agent.threadId}.jsonl`),
      `${JSON.stringify({ type: "assistant", timestamp, message })}\n`,
    );
  }
  agent.used(90_000);
  const lane = await agent.startLane({
    type: "Explore",
    description: "Find the retries",
    brief: "List every place that retries a request, with its limit. Change nothing.",
  });
  lane.used(31_000);
  await lane.finish("Two places:\n- src/retry.rs, 5 times\n- src/login.rs, with no limit");
  await agent.stop();
  // It has no reply yet, so its spend is unknown.
  await new FakeAgent(world).startTurn();
}
