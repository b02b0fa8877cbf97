import { Claude } from "./claude";
import { newWorld, type World } from "./world";

/** A test's world, with Claude Code installed and the repository connected from the command line. */
export async function connected(options: { policy?: string; settings?: object } = {}): Promise<{
  world: World;
  claude: Claude;
}> {
  const world = newWorld();
  const claude = await Claude.install(world, options.settings);
  if (options.policy) world.write(".watchbill/policy.toml", options.policy);
  world.watchbill("init", "--harness", "claude", ...(options.policy ? ["--trust-policy"] : []));
  return { world, claude };
}
