import { join } from "node:path";
import { FakeAgent } from "./fake-agent";
import type { World } from "./world";

const PROJECTS = ["shop", "billing", "docs-site"];
const COMMANDS = ["cargo test --workspace", "npm run build", "rg retry src/", "git log --oneline -20"];

/** Starts `count` sessions, at work or idle, spread over up to three connected projects and their worktrees. */
export async function crowd(world: World, count: number): Promise<FakeAgent[]> {
  const repos = PROJECTS.slice(0, count).map((name, index) =>
    index ? world.addRepository(name) : world.repo,
  );
  for (const repo of repos) world.run("watchbill", ["init", "--harness", "claude"], repo);

  const agents: FakeAgent[] = [];
  for (let index = 0; index < count; index++) {
    const repo = repos[index % repos.length] ?? world.repo;
    const checkout = index < repos.length ? repo : `${repo}-wt/task-${index}`;
    if (checkout !== repo) world.run("git", ["worktree", "add", "-b", `task-${index}`, checkout], repo);

    const agent = new FakeAgent(world, checkout);
    await agent.startTurn();
    agent.used(20_000 + ((index * 37_000) % 160_000));
    const edit = { tool_name: "Edit", tool_input: { file_path: join(checkout, "src/retry.rs") } };
    await agent.hook("PostToolUse", edit);
    if (index % 4 === 3) await agent.hook("Stop");
    else await agent.beforeTool("Bash", { command: COMMANDS[index % COMMANDS.length] });
    agents.push(agent);
  }
  return agents;
}
