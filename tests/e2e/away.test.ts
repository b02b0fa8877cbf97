/** Coming back to the window, and the real CLIs meeting a usage limit. */
import { expect, test } from "vitest";
import { expectAccessible } from "./rig/axe";
import { Claude } from "./rig/claude";
import { claudeDriver } from "./rig/claude-driver";
import { codexDriver } from "./rig/codex";
import { connected } from "./rig/connected";
import { mcp, type Step, say, shell } from "./rig/driver";
import { FakeAgent } from "./rig/fake-agent";
import { forcePushTurn, rewriteHistory } from "./rig/force-push";
import { geminiDriver } from "./rig/gemini";
import * as claudeModel from "./rig/model";
import { Terminal } from "./rig/terminal";
import { AppWindow, FINISHED, GRAPH_NODE, Key } from "./rig/window";
import { newWorld, type World } from "./rig/world";

const INSPECTOR = "aside.inspector";
const AWAY = ".away";
const inSeconds = (seconds: number): number => Math.floor(Date.now() / 1000) + seconds;

function codexLimits(used: number, reset: number): Record<string, string> {
  return {
    "x-codex-primary-used-percent": `${used}`,
    "x-codex-primary-window-minutes": "300",
    "x-codex-primary-reset-at": `${reset}`,
    "x-codex-secondary-used-percent": "41.5",
    "x-codex-secondary-window-minutes": "10080",
    "x-codex-secondary-reset-at": `${inSeconds(3 * 86_400)}`,
  };
}

function codexRefusal(reset: number): Step {
  return { limit: { type: "usage_limit_reached", resets_at: reset }, headers: codexLimits(100, reset) };
}

/** Until the window has noted a look, `away` goes back a whole day. */
async function hasLooked(world: World, after: number): Promise<void> {
  await expect.poll(() => Date.parse(world.json<{ since: string }>("away").since)).toBeGreaterThan(after);
}

test("Codex at its limit waits for the reset, and its work is handed to Claude Code", async () => {
  const world = newWorld();
  const [claude, codex] = [await claudeDriver(world), await codexDriver(world)];
  world.watchbill("init", "--harness", "claude", "--harness", "codex");
  const [window, terminal] = await Promise.all([AppWindow.open(world), codex.trusting("--no-daemon")]);
  const reset = inSeconds(7200);
  const turn = codex.scripts.add({ ...shell("ls"), headers: codexLimits(60, reset) }, codexRefusal(reset));
  await terminal.submit(turn.prompt);

  await window.shows(/Usage limit\s+resets at/, GRAPH_NODE);
  await window.shows("1 stopped by a usage limit");
  const resets_at = new Date(reset * 1000).toISOString().replace(".000", "");
  expect(world.sessions()).toMatchObject([
    { usage_limit: "WAITING_FOR_RESET", quota: { stop: { resets_at } } },
  ]);
  await window.click("button", /shop \| MAIN/);
  await window.shows("Waiting for its usage limit to reset", INSPECTOR);
  await window.click("tab", "Details");
  await window.shows(/5-hour limit: 100% used.*7-day limit: 41% used/s, INSPECTOR);
  await window.click("tab", "Conversation");
  await window.screenshot("usage-limit-graph");
  await expectAccessible(window, "a usage limit, in the inspector");
  await window.click("button", "Close the inspector");
  await window.click("radio", "List");
  await window.shows(/Usage limit\s+resets at/, "tbody");
  await window.screenshot("usage-limit-list");
  await expectAccessible(window, "a usage limit, in the list");

  claude.scripts.on("You are taking over from another session.", ({ text }) => {
    const [, id, digest] = text.match(/"ack", id "(.+?)" and digest "(.+?)"/) ?? [];
    return mcp("handoff", { action: "ack", id, digest });
  });
  await window.click("button", "Hand off to another harness");
  await window.shows("A new Claude Code session");
  await window.click("button", "Approve rotation");
  await window.click("button", "Show the successor");
  await expect
    .poll(() => world.sessions())
    .toMatchObject([
      { harness: "codex", usage_limit: null },
      { harness: "claude", role: "MAIN" },
    ]);
});

test("once the reset has passed it says so, and the next turn ends the stop", async () => {
  const world = newWorld();
  const codex = await codexDriver(world);
  world.watchbill("init", "--harness", "codex");
  const [window, terminal] = await Promise.all([AppWindow.open(world), codex.trusting("--no-daemon")]);
  await terminal.submit(codex.scripts.add(() => codexRefusal(inSeconds(10))).prompt);
  await window.shows(/Limit reset\s+has reset/, GRAPH_NODE);
  expect(world.sessions()).toMatchObject([{ usage_limit: "RESET_PASSED" }]);
  await window.click("button", /shop \| MAIN/);
  await window.shows("Prompt it to go on.", INSPECTOR);
  await window.screenshot("usage-limit-reset");
  await expectAccessible(window, "a limit that has reset");

  await terminal.submit(codex.scripts.add(say("Back at work.")).prompt);
  await terminal.shows("Back at work.");
  await window.shows(FINISHED, GRAPH_NODE);
  expect(world.sessions()).toMatchObject([{ usage_limit: null }]);
});

test("Claude Code with an API key gives no reset time, and none is made up", async () => {
  const { world, claude } = await connected();
  const [window, { terminal }] = await Promise.all([AppWindow.open(world), claude.interactive()]);
  const limit = { "x-should-retry": "false" };
  await terminal.submit(claude.model.script({ limit }, { limit }, { limit }).prompt);
  await window.shows(/Usage limit\s+reset time unknown/, GRAPH_NODE);
  expect(world.sessions()).toMatchObject([
    { usage_limit: "RESET_UNKNOWN", quota: { limits: { state: "UNSUPPORTED" } } },
  ]);
  await window.press(Key.Control, "k");
  await window.shows("Screens", ".palette");
  for (const key of "hand") await window.press(key);
  await window.shows(/Hand off to another harness…\s+Carry out job/, ".palette");
  await terminal.submit(claude.model.script(claudeModel.say("Back at work.")).prompt);
  await window.shows(FINISHED, GRAPH_NODE);
});

test("Gemini CLI tells nothing of its limit, as its capabilities say", async () => {
  const world = newWorld();
  const gemini = await geminiDriver(world);
  world.watchbill("init", "--harness", "gemini");
  const violations = [{ quotaId: "GenerateRequestsPerDayPerProjectPerModel" }];
  const details = [{ "@type": "type.googleapis.com/google.rpc.QuotaFailure", violations }];
  const turn = gemini.scripts.add({ limit: { code: 429, message: "Quota exceeded", details } });
  const terminal = await Terminal.open(world, ["gemini", "-i", turn.prompt], {});
  await terminal.shows("Usage limit reached");
  expect(world.sessions()).toMatchObject([
    { status: "ACTIVE", usage_limit: null, quota: { limits: { state: "UNSUPPORTED" } } },
  ]);
});

test("the window sums up the time that it was closed, each line leads to its thing, and it stays until dismissed", async () => {
  const world = newWorld();
  const [claude, codex] = [await Claude.install(world), await codexDriver(world)];
  world.watchbill("init", "--harness", "claude", "--harness", "codex");
  let opened = Date.now();
  let window = await AppWindow.open(world);
  const reopen = async (theme?: "dark"): Promise<void> => {
    await window.close();
    opened = Date.now();
    window = await AppWindow.open(world, { desktop: window.desktop, theme });
  };
  await hasLooked(world, opened);
  await window.close();

  rewriteHistory(world);
  await claude.headless(forcePushTurn(claude.model).prompt).finished;
  await codex.headless(codex.scripts.add(shell("ls"), codexRefusal(inSeconds(7200))).prompt).finished;
  const doomed = new FakeAgent(world);
  await doomed.startTurn();
  await doomed.kill();

  await reopen();
  const tallies = /While you were away\s+1 failed\s+1 stalled\s+1 denied\s+1 finished\s+[\d.]+k?\+? tokens/;
  await window.shows(tallies, AWAY);
  await window.click("button", "What happened");
  await window.click("button", /^Denied.*git push --force/);
  await window.shows("Approve force push");
  await window.screenshot("away-light");
  await expectAccessible(window, "the away summary");
  await window.click("button", /^Spent shop/);
  await window.shows("Cache read");
  await window.click("button", /^Failed.*Was killed mid-turn/);
  await window.shows("Killed", INSPECTOR);

  await reopen("dark");
  await window.shows(tallies, AWAY);
  await window.resize(1024, 640);
  await window.click("button", "What happened");
  await window.click("button", /^Stalled.*Stopped by a usage limit until/);
  await window.shows("Waiting for its usage limit to reset", INSPECTOR);
  await window.screenshot("away-dark-small");
  await expectAccessible(window, "the away summary and a usage limit, dark");
  await window.click("button", "Got it");
  await expect.poll(() => window.text(AWAY)).toBe("");

  await reopen();
  await hasLooked(world, opened);
  expect(await window.text(AWAY)).toBe("");
});
