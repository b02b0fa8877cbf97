/** The palette, the shortcuts, and the ways out of the window. */
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connected } from "./rig/connected";
import { FakeAgent } from "./rig/fake-agent";
import { FORCE_PUSH, rewriteHistory } from "./rig/force-push";
import { bash } from "./rig/model";
import { Terminal } from "./rig/terminal";
import { until } from "./rig/until";
import { AppWindow, GRAPH_NODE, Key } from "./rig/window";
import { newWorld, type World } from "./rig/world";

const SELECTED = ".palette [data-selected=true]";
const DIALOG = "[role=dialog]";

async function find(window: AppWindow, typed: string, row: RegExp | string): Promise<void> {
  await window.press(Key.Control, "k");
  await window.shows("Screens", ".palette");
  for (const key of typed) await window.press(key);
  await window.shows(row, SELECTED);
}

async function choose(window: AppWindow, typed: string, row: RegExp | string): Promise<void> {
  await find(window, typed, row);
  await window.press(Key.Enter);
  await until("the palette to close", async () => (await window.text(".palette")) === "");
}

async function dismiss(window: AppWindow): Promise<void> {
  await window.press(Key.Escape);
  await until("the dialog to close", async () => (await window.text(DIALOG)) === "");
}

function focusIs(window: AppWindow, selector: string): Promise<unknown> {
  return until(`the focus on ${selector}`, () =>
    window.evaluate("return document.activeElement.matches(arguments[0])", selector),
  );
}

function install(world: World, name: string, script: string): void {
  world.write(join(world.root, "bin", name), `#!/bin/sh\n${script}\n`);
  chmodSync(join(world.root, "bin", name), 0o755);
}

async function twoSessions(): Promise<{ world: World; first: FakeAgent; second: FakeAgent }> {
  const { world } = await connected();
  const [first, second] = [new FakeAgent(world), new FakeAgent(world)];
  await first.startTurn();
  await second.startTurn();
  return { world, first, second };
}

test.for(["light", "dark"] as const)("the palette reaches a session's actions, in %s", async (theme) => {
  const { world, second } = await twoSessions();
  const window = await AppWindow.open(world, { theme });
  await window.resize(1024, 640);

  await find(window, "agent-2", "AGENT-2");
  await window.screenshot(`palette-search-${theme}`);
  await window.press(Key.Tab);
  await window.shows("Rename", SELECTED);
  await window.screenshot(`palette-actions-${theme}`);
  await window.press(Key.Enter);
  await focusIs(window, ".dialog input");
  for (const key of ["Q", "?", Key.Enter]) await window.press(key);
  await window.shows("Q?", GRAPH_NODE);

  await choose(window, "make main", /Make MAIN\s+Q\?/);
  await expect.poll(() => world.session(second.threadId)?.role).toBe("MAIN");
  await choose(window, "watch only", /Set to Watch only\s+Q\?/);
  await expect.poll(() => world.session(second.threadId)).toMatchObject({ watch_only: true });
  await choose(window, "details", "Details tab");
  await window.shows(second.threadId, ".inspector");
  await window.click("button", "Open the checkout");
  await window.shows("Not started in your tmux", ".menu");
  await window.screenshot(`open-menu-${theme}`);
  await window.press(Key.Escape);

  await window.click("button", "Shortcuts");
  await window.shows(/New session\s+Ctrl N.*Leave a terminal\s+F6/s, DIALOG);
  await window.screenshot(`shortcuts-${theme}`);
  await dismiss(window);
  await choose(window, "editor and", "Editor and terminal");
  await focusIs(window, "[aria-label='Editor and terminal']");
  await window.screenshot(`open-settings-${theme}`);
});

test("shortcuts and the palette reach what belongs to no session", async () => {
  const { world } = await twoSessions();
  const window = await AppWindow.open(world);
  await window.shows("2 live");

  await window.press(Key.Control, ",");
  await window.shows("Settings", "h1");
  for (const _ of ["once", "again"]) {
    await window.press(Key.Control, "n");
    await window.shows("In a new worktree", DIALOG);
    await dismiss(window);
  }
  await window.press("?");
  await window.shows("Keyboard shortcuts", DIALOG);
  await dismiss(window);

  await choose(window, "add entry", "Add a ledger entry");
  await focusIs(window, "[aria-label='New entry']");
  for (const key of ["W", "h", "y", "?", Key.Enter]) await window.press(key);
  await expect.poll(() => world.ledger().map(({ text }) => text)).toContain("Why?");
  await choose(window, "edit goal", "Edit the goal");
  await focusIs(window, ".cm-content");
  for (const key of "Ship") await window.press(key);
  await window.press(Key.Control, "s");
  await expect.poll(() => world.watchbill("packet")).toContain("Ship");

  await choose(window, "back up", "Back up now");
  await window.shows("Made by you");
  expect(readdirSync(join(world.home, "estate/backups")).join()).toContain("manual");
  await choose(window, "import", "Import past sessions");
  await window.shows(/import/i, ".banners");
  await choose(window, "sound", "Play a sound");
  await focusIs(window, ".switch-row");
  await window.press(Key.Tab);
  await focusIs(window, "[role=switch][aria-checked=false][data-show='switch Play a sound']");
  await choose(window, "remove shop", "Remove its data");
  await window.shows("shop", DIALOG);
  expect(world.sessions()).toHaveLength(2);
});

test("Ctrl+Q and the palette quit, and the palette opens what happened meanwhile", async () => {
  const { world, first } = await twoSessions();
  const lock = join(world.home, "estate/window.lock");
  async function quits(pressing: Promise<void>): Promise<void> {
    // The driver may lose the page before it has let go of the keys.
    await pressing.catch(() => {});
    await until("the app to quit", () => world.run("flock", ["--nonblock", "--shared", lock, "true"]));
  }
  const opened = Date.now();
  const before = await AppWindow.open(world);
  await expect.poll(() => Date.parse(world.json<{ since: string }>("away").since)).toBeGreaterThan(opened);
  await quits(before.press(Key.Control, "q"));

  await first.kill();
  const window = await AppWindow.open(world, { desktop: before.desktop });
  await window.shows("While you were away", ".banners");
  for (const _ of ["opens", "stays open"]) {
    await choose(window, "away", "While you were away");
    await window.shows("Was killed mid-turn", ".away");
  }
  await find(window, "quit", "Quit");
  await quits(window.press(Key.Enter));
});

test("the palette leads to a decision, and Enter makes none", async () => {
  const { world, first } = await twoSessions();
  const window = await AppWindow.open(world);
  rewriteHistory(world);
  const reply = first.beforeTool("Bash", { command: FORCE_PUSH });
  await window.click("button", "Inbox");
  await window.shows("Approve force push");
  // The worst place for the focus to go back to.
  await window.evaluate(
    "[...document.querySelectorAll('.card button')].find((it) => /^Approve/.test(it.innerText)).focus()",
  );

  await choose(window, "approve", "force push");
  await focusIs(window, ".card");
  await window.press(Key.Enter);
  await window.click("button", "Deny");
  expect((await reply).hookSpecificOutput?.permissionDecision).toBe("deny");

  await choose(window, "hand off agent", "Hand off");
  await window.shows("Approve rotation");
  await choose(window, "approve rotation", "Handoff from");
  await focusIs(window, ".handoff-decision");
  await window.press(Key.Enter);
  await window.screenshot("palette-decision");
  expect(world.json("handoff", "list")).toMatchObject([{ state: "DRAFT" }]);
});

test("a checkout opens in the owner's editor, which outlives the window", async () => {
  const world = newWorld();
  const folder = world.addRepository("it's $(touch owned); a shop");
  world.run("watchbill", ["init"], folder);
  const record = join(world.root, "record");
  // It runs for as long as its record is there.
  install(
    world,
    "my-editor",
    `printf '%s\\n' $$ "\${WEBKIT_DISABLE_DMABUF_RENDERER-unset}" "$@" > ${record}
     while [ -e ${record} ]; do sleep 0.1; echo working; done`,
  );
  const window = await AppWindow.open(world);
  await window.click("button", "Settings");
  await window.click("radio", "Desktop");
  await window.type("Editor", "my-editor");
  await window.type("Terminal", "absent");
  await window.click("button", "Save commands");
  await window.shows("absent is not installed");
  await window.press(Key.Control, "1");
  await choose(window, "editor and", "Editor and terminal");
  await window.type("Editor", "my-editor --new");
  await window.click("button", "Save commands");
  await window.shows("Save commands", "[title='Nothing has changed']");

  await window.click("radio", "Projects");
  await window.click("button", "Open it's");
  await window.click("menuitem", "Open in editor");
  const called = (): string[] => readFileSync(record, "utf8").trim().split("\n");
  await expect.poll(() => called().slice(1)).toEqual(["unset", "--new", folder]);

  install(world, "xdg-open", "echo 'no file manager here' >&2; exit 3");
  await find(window, "file manager", "Open in file manager");
  await window.press(Key.Enter);
  await window.shows("no file manager here", ".palette");
  await window.close();
  expect(existsSync(`/proc/${called()[0]}/cwd`)).toBe(true);
});

test("Claude Code, waiting in the owner's own tmux, is jumped to from the Inbox", async () => {
  const { world, claude } = await connected({ settings: { permissions: { defaultMode: "default" } } });
  const { terminal } = await claude.interactive();
  // With no window open, the prompt can be answered only in its terminal.
  await terminal.submit(claude.model.script(bash("touch asked")).prompt);
  await terminal.shows("Do you want to proceed?");
  const [{ pane }] = world.json<[{ pane: { socket: string; id: string } }]>("sessions");
  const tmux = (...args: string[]): string => world.run("tmux", ["-N", "-S", pane.socket, ...args]).trim();
  tmux("new-session", "-d", "-s", "mail", "cat");
  await Terminal.open(world, ["env", "-u", "TMUX", "tmux", "-S", pane.socket, "attach", "-t", "mail"], {});
  const inView = (): string => tmux("list-clients", "-F", "#{pane_id}");
  expect(await until("a terminal to attach", () => inView() || undefined)).not.toBe(pane.id);

  const window = await AppWindow.open(world);
  await window.resize(1024, 640);
  await window.click("button", "Inbox");
  await window.click("button", "Jump to its tmux pane");
  await window.shows("Your tmux now shows it");
  expect(inView()).toBe(pane.id);
  await window.screenshot("jump-inbox");
});

test("a terminal in the window keeps the window's keys for its session", async () => {
  const { world } = await connected();
  const window = await AppWindow.open(world);
  await window.shows("Nobody is on watch");
  await window.press(Key.Control, "n");
  await window.click("button", "Start");
  await window.shows("1 live");
  await choose(window, "terminal tab", "Terminal tab");
  await window.shows("❯", ".xterm");

  await window.typeInTerminal("why?");
  for (const key of [",", "n", "q", "1"]) await window.press(Key.Control, key);
  await window.shows("why?", ".xterm");
  expect(await window.text(DIALOG)).toBe("");
  await window.press(Key.F6);
  await window.press("?");
  await window.shows("Keyboard shortcuts", DIALOG);
});
