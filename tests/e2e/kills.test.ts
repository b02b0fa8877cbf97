/**
 * SIGKILL for the real app. `DRILL_SEED` fixes the delays but not the scheduler, so each check holds for every
 * order of events. The drill in tests/cli/faults has the numbers; this has the web view.
 */
import { createHash } from "node:crypto";
import { chmodSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { expect, test } from "vitest";
import { FakeAgent, type HookReply } from "./rig/fake-agent";
import { until } from "./rig/until";
import { AppWindow } from "./rig/window";
import { newWorld, type World } from "./rig/world";

const SEED = process.env.DRILL_SEED ?? "1";
const VERDICT = ".task-verdict";
/** The page holds the click back for this long, so that a kill can come before it too. */
const LEAD_MS = 15;

interface Handoff {
  id: string;
  state: string;
  digest: string;
}

interface Shown {
  state: string;
  digest: string;
  task: { runner: object | null; integration: { state: string } | null };
}

function install(world: World, name: string, script: string): void {
  world.write(join(world.root, "bin", name), `#!/bin/sh\n${script}\n`);
  chmodSync(join(world.root, "bin", name), 0o755);
}

/** Its `claude` only notes the id of each session that it is asked to start. */
function shop(): World {
  const world = newWorld();
  install(world, "claude", 'if [ "$1" = --session-id ]; then echo "$2" >> ~/starts; exec cat; fi');
  world.watchbill("init", "--harness", "claude");
  return world;
}

async function open(world: World, screen: string, earlier?: AppWindow): Promise<AppWindow> {
  const window = await AppWindow.open(world, { desktop: earlier?.desktop });
  await window.click("button", screen);
  return window;
}

/** Clicks the first such button, and kills the app within `spanMs` of setting out to. */
async function killAround(window: AppWindow, label: string, spanMs: number): Promise<void> {
  await until(`the button "${label}"`, () =>
    window.evaluate<boolean>(
      `const button = [...document.querySelectorAll("button")].find((it) =>
         it.innerText.trim() === arguments[0] && !it.disabled && it.ariaDisabled !== "true");
       if (button) setTimeout(() => button.click(), arguments[1]);
       return Boolean(button);`,
      label,
      LEAD_MS,
    ),
  );
  await pause(createHash("sha256").update(`${SEED} ${label}`).digest().readUInt32BE() % spanMs);
  await window.close();
}

/** A backup is refused unless SQLite's `integrity_check` passes. */
function expectIntact(world: World): void {
  expect(world.json("backup")).toMatchObject({ kind: "manual" });
}

const timesLogged = (world: World, part: string): number =>
  world.ledger().filter(({ text }) => text.includes(part)).length;

test("killed around an approval, the app lets through only what was approved, and once", async () => {
  const world = shop();
  const states = (): string[] => world.approvals().map(({ state }) => state);
  const [asker, bystander] = [new FakeAgent(world), new FakeAgent(world)];
  const push = async (agent: FakeAgent, branch: string): Promise<string | undefined> => {
    const reply: HookReply = await agent.beforeTool("Bash", { command: `git push --force origin ${branch}` });
    return reply.hookSpecificOutput?.permissionDecision;
  };
  await asker.startTurn();
  await bystander.startTurn();
  const window = await open(world, "Inbox");
  const clicked = push(asker, "clicked");
  await window.shows("origin clicked");
  const untouched = push(bystander, "untouched");
  await window.shows("origin untouched");
  await killAround(window, "Approve force push", 150);

  const answer = await clicked;
  expect(["allow", "ask"]).toContain(answer);
  expect(await untouched).toBe("ask");
  const settled = [answer === "allow" ? "USED" : "HANDED_OVER", "HANDED_OVER"];
  expect(states()).toEqual(settled);

  const reopened = await open(world, "Inbox", window);
  const again = push(asker, "clicked");
  await expect.poll(states).toEqual([...settled, "WAITING"]);
  await reopened.click("button", "Approve force push");
  await expect.poll(() => states()[2]).not.toBe("WAITING");
  await reopened.close();
  expect(await again).toBe("allow");
  expect(await push(asker, "clicked")).toBe("ask");
  expect(states()).toEqual([...settled, "USED", "HANDED_OVER"]);
  expectIntact(world);
});

async function drafted(world: World): Promise<{ window: AppWindow; handoff: () => Handoff }> {
  const source = new FakeAgent(world);
  await source.startTurn();
  const window = await open(world, "Handoffs");
  await window.click("button", "Draft a handoff");
  await window.click("menuitem", new RegExp(source.threadId.slice(0, 8)));
  await window.shows("# Handoff from", "[aria-label=Preview]");
  const id = world.json<Handoff[]>("handoff", "list")[0]?.id ?? "";
  return { window, handoff: () => world.json("handoff", "show", id) };
}

async function reopenHandoff(world: World, earlier: AppWindow): Promise<AppWindow> {
  const window = await open(world, "Handoffs", earlier);
  await window.click("button", /\d+ words/);
  return window;
}

async function expectOneSuccessor(world: World, window: AppWindow, handoff: () => Handoff): Promise<void> {
  const starts = (): string[] => readFileSync(join(world.home, "starts"), "utf8").match(/.+(?=\n)/g) ?? [];
  const heir = new FakeAgent(world, world.repo, await until("the successor's start", () => starts()[0]));
  await heir.startTurn();
  await heir.watchbill("handoff", "ack", handoff().id, "--digest", handoff().digest);
  await window.shows("The source is archived", "[aria-label=Rotation]");
  expect(starts()).toEqual([heir.threadId]);
  expect(world.launched()).toHaveLength(1);
  expect(world.approvals()).toMatchObject([{ state: "USED" }]);
  expect(timesLogged(world, "took over from")).toBe(1);
  expectIntact(world);
}

test("killed around a rotation's approval, the app starts one successor", async () => {
  const world = shop();
  const { window, handoff } = await drafted(world);
  await killAround(window, "Approve rotation", 400);

  const reopened = await reopenHandoff(world, window);
  if (handoff().state !== "APPROVED") {
    expect(world.launched()).toEqual([]);
    await reopened.click("button", "Approve rotation");
  }
  await expectOneSuccessor(world, reopened, handoff);
});

test("killed between a rotation's approval and tmux, the app starts the successor when it is reopened", async () => {
  const world = shop();
  const [tmux, reached] = [world.run("sh", ["-c", "command -v tmux"]).trim(), join(world.root, "reached")];
  install(
    world,
    "tmux",
    `case "$*" in *new-session*) touch ${reached}; exec sleep 600;; esac\nexec ${tmux} "$@"`,
  );
  const { window, handoff } = await drafted(world);
  await window.click("button", "Approve rotation");
  await until("the call to tmux", () => existsSync(reached));
  await window.close();
  rmSync(join(world.root, "bin/tmux"));
  expect([handoff().state, world.launched()]).toEqual(["APPROVED", []]);

  await expectOneSuccessor(world, await reopenHandoff(world, window), handoff);
});

test("killed during an audit and around an integration, the app accepts nothing unasked and merges once", async () => {
  const world = shop();
  const [checkout, file] = [join(world.home, "code/shop-greeting"), join(world.root, "task.toml")];
  const hold = join(world.root, "hold");
  const shown = (): Shown => world.json("task", "show", "T-1");
  const atRest = (): Promise<Shown> =>
    until("the runner's end", () => [shown()].find((it) => !it.task.runner));
  const openTask = async (earlier?: AppWindow): Promise<AppWindow> => {
    const window = await open(world, "Tasks", earlier);
    await window.click("button", /Say hello/);
    return window;
  };
  world.git("worktree", "add", "-b", "greeting", checkout);
  const worker = new FakeAgent(world, checkout);
  await worker.hook("SessionStart", { source: "startup" });
  install(
    world,
    "check",
    `echo Checking\nwhile [ -e ${hold} ]; do sleep 0.1; done\ngrep -q hello src/greeting`,
  );
  world.write(file, 'title = "Say hello"\noutcome = "It greets."\nscope = ["src/**"]\nverifier = "check"\n');
  world.watchbill("task", "add", file);
  world.watchbill("task", "delegate", "T-1", "--to", world.session(worker.threadId)?.id ?? "");
  await worker.hook("UserPromptSubmit", { prompt: "Carry on." });
  await worker.watchbill("task", "claim", "T-1", "--digest", shown().digest);
  world.write(join(checkout, "src/greeting"), "hello\n");
  world.write(hold, "");
  const first = await openTask();
  await worker.watchbill("task", "report", "T-1", "--result", "FINISHED", "--summary", "It greets.");
  await worker.stop();
  await first.shows("Checking", ".command-output");
  await first.close();
  rmSync(hold);
  expect((await atRest()).state).toBe("AUDITED");

  const second = await openTask(first);
  await second.shows("The report holds up", VERDICT);
  expect([shown().state, timesLogged(world, "The audit of T-1")]).toEqual(["AUDITED", 1]);
  await second.click("button", /^Accept$/);
  await second.shows("Integrate", ".task-decisions button");
  world.git("commit", "--allow-empty", "-m", "Meanwhile");
  const before = world.git("rev-parse", "main");
  await killAround(second, "Integrate", 400);

  const third = await open(world, "Tasks", second);
  const { state, task } = await atRest();
  expect(state).toBe("ACCEPTED");
  if (!task.integration) expect(world.git("rev-parse", "main")).toBe(before);
  if (task.integration?.state !== "DONE") {
    await third.click("button", /Say hello/);
    await third.click("button", /^Integrate$/);
  }
  await expect.poll(() => shown().task.integration?.state).toBe("DONE");
  expect([world.git("rev-parse", "main^"), world.git("status", "--short")]).toEqual([before, ""]);
  expect(world.git("show", "main:src/greeting")).toBe("hello");
  expect(timesLogged(world, "T-1 was integrated")).toBe(1);
  expectIntact(world);
});
