/** Watchbill as it is installed: outside the checkout, started by a launcher, upgraded and moved. */
import { chmodSync, copyFileSync, mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Claude } from "./rig/claude";
import { connected } from "./rig/connected";
import { FORCE_PUSH, forcePushTurn, rewriteHistory } from "./rig/force-push";
import { bash, say } from "./rig/model";
import { AppWindow, GRAPH_NODE } from "./rig/window";
import { checkout, newWorld, programs, type World } from "./rig/world";

/** As dpkg and Cargo do it: a new file takes each name, and the old one is unlinked. */
function install(folder: string): void {
  mkdirSync(folder, { recursive: true });
  for (const name of ["watchbill", "watchbill-desktop"]) {
    copyFileSync(join(programs, name), join(folder, "new"));
    renameSync(join(folder, "new"), join(folder, name));
  }
}

/** A launcher gives no terminal, and only the system's PATH. The machine's own shell files are kept out. */
function fromLauncher(world: World, profile: string): Record<string, string> {
  const shell = join(world.root, "login-shell");
  world.write(join(world.home, ".profile"), profile);
  world.write(shell, '#!/bin/sh\n[ "$1$2" = -i-l ] && . ~/.profile && shift 2\nexec sh "$@"\n');
  chmodSync(shell, 0o755);
  return { TERM: "", SHELL: shell, PATH: "/usr/bin:/bin" };
}

test("a force push is held and approved, before and after both programs are replaced under the window", async () => {
  const world = newWorld();
  const bin = join(world.root, "usr/bin");
  install(bin);
  const claude = await Claude.install(world);
  const window = await AppWindow.open(world, { program: join(bin, "watchbill-desktop") });
  await window.type("Project folder", world.repo);
  await window.shows("PreToolUse");
  await window.click("button", /^Connect$/);
  await window.shows("Inbox", "nav");
  const settings = readFileSync(claude.settingsFile, "utf8");
  expect(settings).toContain(`exec ${bin}/watchbill hook claude`);

  const { threadId, terminal } = await claude.interactive();
  await window.shows(/shop\s*\|\s*MAIN/, GRAPH_NODE);
  await window.click("button", "Inbox");
  async function pushWithApproval(whileHeld?: () => void): Promise<void> {
    const { pushed, rewritten } = rewriteHistory(world);
    const turn = forcePushTurn(claude.model);
    await terminal.submit(turn.prompt);
    await expect.poll(() => world.session(threadId)?.status).toBe("BLOCKED");
    await window.shows(FORCE_PUSH);
    whileHeld?.();
    expect(world.remoteHead()).toBe(pushed);
    await window.click("button", "Approve force push");
    expect(await turn.toolResult(0)).toMatchObject({ failed: false });
    expect(world.remoteHead()).toBe(rewritten);
    await expect.poll(() => world.session(threadId)?.status).toBe("IDLE");
  }
  await pushWithApproval(() => install(bin));
  await pushWithApproval();

  // The window's own file is gone, and it still finds the command line.
  await window.click("button", "Settings");
  await window.click("radio", "Doctor");
  await window.shows("It answers, from this estate", ".finding");
  world.write(claude.settingsFile, settings.replaceAll(bin, join(world.root, "gone")));
  await window.click("button", "Repair");
  await expect.poll(() => readFileSync(claude.settingsFile, "utf8")).toBe(settings);
});

test("the window says that the hooks' program is gone, and connecting again mends them", async () => {
  const world = newWorld();
  const claude = await Claude.install(world);
  const old = join(world.root, "checkout/target");
  install(old);
  world.run(join(old, "watchbill"), ["init", "--harness", "claude"]);
  rmSync(old, { recursive: true });

  const window = await AppWindow.open(world);
  await window.shows(`${old}/watchbill, which is gone`, ".hooks-off");
  await window.click("button", "Settings");
  await window.click("radio", "Harnesses");
  await window.shows("Needs mending", ".harness");
  await window.screenshot("hooks-program-gone");
  await window.click("button", "Connect Claude Code…");
  await window.click("button", /^Connect Claude Code$/);
  await window.shows("Waiting for its first hook", ".harness");
  await claude.interactive();
  await window.shows(/Connected/, ".harness");
});

test("from a launcher, a session is started with the PATH and the variables of the login shell", async () => {
  const { world, claude } = await connected();
  const profile = `printf Welcome\nexport PATH='${world.env.PATH}' TEAM=shop HOME=/nowhere\n`;
  const window = await AppWindow.open(world, { env: fromLauncher(world, profile) });
  const turn = claude.model.script(bash("echo $TEAM $HOME $PATH"), say("Done."));
  await window.click("button", "New session");
  await window.type("Prompt", turn.prompt);
  await window.click("button", "Start session");
  const { text } = await turn.toolResult(0);
  expect(text).toContain(`shop ${world.home} `);
  expect(text).toContain(join(world.root, "bin"));

  // A dock matches the window to its launcher by this class.
  const launcher = readFileSync(join(checkout, "packaging/watchbill.desktop"), "utf8");
  Object.assign(world.env, window.desktop.env);
  const windowClass = `^${launcher.match(/^StartupWMClass=(.+)$/m)?.[1]}$`;
  expect(world.run("xdotool", ["search", "--classname", windowClass, "getwindowname"])).not.toBe("");
});

test("a login shell that never ends does not keep the window from opening", async () => {
  const { world } = await connected();
  const window = await AppWindow.open(world, { env: fromLauncher(world, "sleep 1000\n") });
  await window.shows("Inbox", "nav");
});
