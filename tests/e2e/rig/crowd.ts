import { join } from "node:path";
import { FakeAgent } from "./fake-agent";
import { until } from "./until";
import type { World } from "./world";

const PROJECTS = ["shop", "billing", "docs-site"];
const COMMANDS = ["cargo test --workspace", "npm run build", "rg retry src/", "git log --oneline -20"];
const LANES = [
  {
    type: "Explore",
    description: "Find the callers of retry",
    brief: "List every caller of retry(), by file.",
  },
  { type: "Plan", description: "Plan the back-off", brief: "Propose a capped exponential back-off." },
  { type: "general-purpose", description: "Review the diff", brief: "Read the diff, and report any bug." },
];
const POLICY = `[[checks]]
name = "tests"
run = "if test -e broken; then echo 'retry_gives_up ... FAILED'; exit 1; fi"

[health]
max_context_percent = 84
`;

/** Starts `count` sessions, in all states of health, over up to three connected projects and their worktrees. */
export async function crowd(world: World, count: number): Promise<FakeAgent[]> {
  const repos = PROJECTS.slice(0, count).map((name, index) =>
    index ? world.addRepository(name) : world.repo,
  );
  for (const repo of repos) {
    world.write(join(repo, ".watchbill/policy.toml"), POLICY);
    world.run("watchbill", ["init", "--harness", "claude", "--trust-policy"], repo);
  }

  const agents: FakeAgent[] = [];
  for (let index = 0; index < count; index++) {
    const repo = repos[index % repos.length] ?? world.repo;
    const checkout = index < repos.length ? repo : `${repo}-wt/task-${index}`;
    if (checkout !== repo) world.run("git", ["worktree", "add", "-b", `task-${index}`, checkout], repo);

    const agent = new FakeAgent(world, checkout);
    await agent.startTurn();
    if (index % 7 === 1) await agent.compact();
    if (index % 11 !== 5) agent.used(20_000 + ((index * 37_000) % 160_000));
    if (index % 5 === 0) await runLanes(agent, index % 10 === 0 ? LANES.length : 1);
    const edit = { tool_name: "Edit", tool_input: { file_path: join(checkout, "src/retry.rs") } };
    await agent.hook("PostToolUse", edit);
    if (index % 4 === 3) await endTurn(world, agent, join(checkout, index % 16 === 3 ? "broken" : "mended"));
    else await agent.beforeTool("Bash", { command: COMMANDS[index % COMMANDS.length] });
    agents.push(agent);
  }
  return agents;
}

/** All but the first two finish. */
async function runLanes(agent: FakeAgent, count: number): Promise<void> {
  for (const [index, request] of LANES.slice(0, count).entries()) {
    const lane = await agent.startLane(request);
    lane.used(8_000 + index * 5_300);
    if (index > 1) await lane.finish("I found no bug.");
  }
}

/** Writes a file, and stops until the gate lets it. */
async function endTurn(world: World, agent: FakeAgent, file: string): Promise<void> {
  world.write(file, "");
  await agent.hook("PostToolUse", { tool_name: "Write", tool_input: { file_path: file } });
  await until("the turn to end", async () => (await agent.stop()).decision !== "block" || undefined);
}
