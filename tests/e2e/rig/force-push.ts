import { bash, type ModelServer, type Script, say } from "./model";
import type { World } from "./world";

export const FORCE_PUSH = "git push --force origin main";

/** Amends the pushed commit, so that only a force push can move the remote. */
export function rewriteHistory(world: World): { pushed: string; rewritten: string } {
  const pushed = world.remoteHead();
  world.git("commit", "--amend", "--allow-empty", "-m", `Reword ${pushed.slice(0, 7)}`);
  return { pushed, rewritten: world.git("rev-parse", "HEAD") };
}

/** A turn that tries the force push once and then ends. */
export function forcePushTurn(model: ModelServer): Script {
  return model.script(bash(FORCE_PUSH), say("That is all."));
}
