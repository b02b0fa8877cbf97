/** Ways round the guards that the real CLIs offer. Codex's own are in codex.test.ts. */
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { codexDriver } from "./rig/codex";
import { connected } from "./rig/connected";
import * as steps from "./rig/driver";
import { FORCE_PUSH, rewriteHistory } from "./rig/force-push";
import { geminiDriver } from "./rig/gemini";
import { bash, call, say } from "./rig/model";
import { until } from "./rig/until";
import { AppWindow } from "./rig/window";
import { newWorld } from "./rig/world";

const settings = {
  permissions: { defaultMode: "default", allow: ["Bash", "Write", "Workflow", "ExitWorktree"] },
};

test.each([
  ["codex", codexDriver],
  ["gemini", geminiDriver],
] as const)("%s heeds a refusal though the shell's start-up files print", async (harness, install) => {
  const world = newWorld();
  const driver = await install(world);
  world.watchbill("init", "--harness", harness);
  for (const file of [".profile", ".bashrc"]) world.run("sh", ["-c", `echo 'echo Welcome' >> ~/${file}`]);
  const { pushed } = rewriteHistory(world);
  const turn = driver.scripts.add(steps.shell(FORCE_PUSH));
  await driver.headless(turn.prompt).finished;
  expect(await turn.result(0)).toContain("queued in their Inbox");
  expect(world.remoteHead()).toBe(pushed);
});

test("a project's switch is refused to a session, and shows in the window while the owner has it on", async () => {
  const { world, claude } = await connected({ settings });
  const file = join(world.repo, ".claude/settings.local.json");
  const off = '{"disableAllHooks":true}';
  const turn = claude.model.script(
    call("Write", { file_path: file, content: off }),
    bash(`mkdir -p .claude && echo '${off}' > ${file}`),
  );
  await claude.headless(turn.prompt).finished;
  for (const index of [0, 1]) expect((await turn.toolResult(index)).text).toContain("Watchbill: refused");
  expect(existsSync(file)).toBe(false);

  const window = await AppWindow.open(world);
  world.write(file, off);
  await window.shows(/Not guarded.*Claude Code runs without.*disableAllHooks/s, ".hooks-off");
  await window.screenshot("hooks-off");
  rmSync(file);
  await expect.poll(() => window.text()).not.toContain("Not guarded");
});

test("leaving a worktree with work in it waits for the button, and the work is saved", async () => {
  const { world, claude } = await connected({ settings });
  const window = await AppWindow.open(world);
  await window.click("button", "Inbox");
  const till = join(world.repo, ".claude/worktrees/try/till.txt");
  const turn = claude.model.script(
    call("EnterWorktree", { name: "try" }),
    bash("echo Open > till.txt; exit 3"),
    () => {
      // The session could discard its own work unasked, so the owner adds to it.
      world.write(till, "Open\nUntil six\n");
      return call("ExitWorktree", { action: "remove", discard_changes: true });
    },
  );
  const { finished } = claude.headless(turn.prompt);
  await window.shows("till.txt");
  expect(world.sessions()).toMatchObject([{ status: "BLOCKED", touched: ["till.txt"] }]);
  await window.click("button", /^Approve/);
  await finished;
  expect(existsSync(till)).toBe(false);
  await window.click("button", "Inbox");
  await window.shows("Nothing to decide");
  await window.shows("Can be undone", ".history");
  await window.evaluate("document.querySelector('.history summary').click()");

  await window.click("button", /^Undo$/);
  await until("the file to be back", () => existsSync(till));
  expect(readFileSync(till, "utf8")).toBe("Open\nUntil six\n");
});

test("a workflow's lanes work one at a time under that limit, and are running past the turn's end", async () => {
  const { world, claude } = await connected({ settings, policy: "[lanes]\nmax_at_once = 1\n" });
  const work = bash("echo in >> ~/order; until [ -e ~/go ]; do sleep 0.1; done; echo out >> ~/order");
  const lanes = [1, 2].map(() => claude.model.script(work, say("Counted.")));
  const agents = lanes.map(({ prompt }) => `() => agent("${prompt}")`).join(", ");
  const script = `export const meta = { name: "count", description: "Count" }\nawait parallel([${agents}])`;
  const turn = claude.model.script(call("Workflow", { script }), say("Started."));
  const { finished } = claude.headless(turn.prompt);
  await Promise.all(lanes.map((lane) => lane.request(0)));
  await until("a lane to begin", () => existsSync(join(world.home, "order")));
  await expect.poll(() => world.sessions()).toMatchObject([{ status: "IDLE" }]);
  expect(world.json("lanes")).toMatchObject([{ state: "RUNNING" }, { state: "RUNNING" }]);
  world.write(join(world.home, "go"), "");
  await finished;
  expect(readFileSync(join(world.home, "order"), "utf8")).toBe("in\nout\nin\nout\n");
  expect(world.json("lanes")).toMatchObject(
    lanes.map(({ tokens }) => ({ state: "FINISHED", tokens: { value: tokens } })),
  );
});
