/** Choosing among the harnesses in the real window. */
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Claude } from "./rig/claude";
import { FakeAgent } from "./rig/fake-agent";
import { AppWindow, GRAPH_NODE } from "./rig/window";
import { checkout, newWorld, type World } from "./rig/world";

interface Declared {
  name: string;
  capabilities: Array<{ name: string; support: { level: string; note?: string } }>;
}

const LEVELS: Record<string, string> = { supported: "Yes", partly: "Partly", unsupported: "Unsupported" };
const row = (name: string): string => `article[aria-label="${name}"]`;

function putCodexOnPath(world: World): void {
  symlinkSync(join(checkout, "tests/node_modules/.bin/codex"), join(world.root, "bin/codex"));
  symlinkSync(process.execPath, join(world.root, "bin/node"));
}

function firstHook(world: World, harness: string): void {
  const event = { hook_event_name: "SessionStart", source: "startup", session_id: harness, cwd: world.repo };
  execFileSync("watchbill", ["hook", harness], { env: world.env, input: JSON.stringify(event) });
}

test("the owner picks harnesses at first run and in Settings, and one's bad settings block no other", async () => {
  const world = newWorld();
  const claude = await Claude.install(world);
  putCodexOnPath(world);
  const codexHooks = join(world.home, ".codex/hooks.json");
  const gemini = join(world.home, ".gemini/settings.json");
  world.write(gemini, "{ broken");
  const window = await AppWindow.open(world);

  await window.type("Project folder", world.repo);
  await window.shows(/\.gemini\/settings\.json is not valid/, "[role=alert]");
  await window.shows("hook codex", ".diff");
  await window.shows(/One step is yours.*trust/s);
  await window.screenshot("harnesses-first-run");
  await window.click("checkbox", "Codex CLI");
  await expect.poll(() => window.text(".diff")).not.toContain("hook codex");
  await window.click("button", /^Connect$/);
  await window.click("button", "Settings");
  expect(readFileSync(claude.settingsFile, "utf8")).toContain("hook claude");
  expect(existsSync(codexHooks)).toBe(false);
  expect(readFileSync(gemini, "utf8")).toBe("{ broken");

  await window.click("radio", "Harnesses");
  await window.shows("Needs mending", row("Gemini CLI"));
  await window.shows("Not connected", row("Codex CLI"));
  await window.click("button", "Connect Codex CLI…");
  await window.shows("hook codex", ".diff");
  await window.screenshot("harnesses-connecting");
  await window.click("button", /^Connect Codex CLI$/);
  await window.shows(/Waiting for its first hook.*One step is yours/s, row("Codex CLI"));
  await window.shows("until you restart it", row("Codex CLI"));
  expect(readFileSync(codexHooks, "utf8")).toContain("hook codex");

  firstHook(world, "codex");
  await window.shows("Connected", `${row("Codex CLI")} .badge`);
  expect(await window.text(row("Codex CLI"))).not.toContain("One step is yours");
  await window.shows("Waiting for its first hook", row("Claude Code"));

  await window.click("button", "Disconnect Codex CLI…");
  await window.shows("hook codex", ".diff [data-line=removed]");
  await window.screenshot("harnesses-disconnecting");
  await window.click("button", /^Disconnect Codex CLI$/);
  await window.shows("Not connected", row("Codex CLI"));
  expect(existsSync(codexHooks)).toBe(false);
  expect(readFileSync(claude.settingsFile, "utf8")).toContain("hook claude");
});

test("the table is what the adapters declare, and only a harness that is ready can be chosen", async () => {
  const world = newWorld();
  await Claude.install(world);
  putCodexOnPath(world);
  world.watchbill("init", "--harness", "claude", "--harness", "codex");
  const agent = new FakeAgent(world);
  await agent.startTurn();
  const window = await AppWindow.open(world, { theme: "dark" });

  await window.click("button", "Settings");
  await window.click("radio", "Harnesses");
  await window.shows("Unsupported", ".capabilities");
  const { harnesses } = world.json<{ harnesses: Declared[] }>("doctor");
  await window.screenshot("harnesses-settings-dark");
  const shown = await window.evaluate<
    string[][]
  >(`return [...document.querySelectorAll(".capabilities :is(thead, tbody)")]
    .map((part) => [...part.querySelectorAll("tr:first-child > *, p")].map((it) => it.textContent))`);
  const rows = (harnesses[0]?.capabilities ?? []).map(({ name }, row) => {
    const cells = harnesses.map((it) => ({ harness: it.name, ...it.capabilities[row]?.support }));
    const reasons = cells.flatMap(({ harness, note }) =>
      note ? `${harness}: ${note.replaceAll("`", "")}` : [],
    );
    return [name, ...cells.map(({ level }) => level && LEVELS[level]), ...reasons];
  });
  expect(shown).toEqual([["Capability", ...harnesses.map(({ name }) => name)], ...rows]);

  await window.click("button", "Sessions");
  await window.click("button", "New session");
  const options = (): Promise<string[]> =>
    window.evaluate(`return [...document.querySelectorAll("select[aria-label=Harness] option")]
      .map((option) => (option.disabled ? "off: " : "on: ") + option.text)`);
  await expect
    .poll(options)
    .toEqual([
      "on: Claude Code",
      "off: Codex CLI · Its hooks await your trust",
      ...harnesses.slice(2).map(({ name }) => `off: ${name} · Not connected`),
    ]);
  firstHook(world, "codex");
  await expect.poll(options).toContain("on: Codex CLI");
  await window.screenshot("harnesses-new-session-dark");
  await window.click("button", "Cancel");
  await window.shows("Claude Code", GRAPH_NODE);
  await window.shows("Codex CLI", GRAPH_NODE);

  await window.click("button", "Tasks");
  await window.click("button", "New task");
  await window.click("button", "Worker: A new Claude Code session");
  await window.shows(/Gemini.*Not connected/s, ".menu-item[aria-disabled=true]");
  await window.screenshot("harnesses-worker-dark");
  await window.click("menuitemradio", "A new Codex CLI session");
  await window.shows("A new Codex CLI session", ".party-choice");

  await window.click("button", "Handoffs");
  await window.click("button", "Draft a handoff");
  await window.click("menuitem", new RegExp(agent.threadId.slice(0, 8)));
  await window.click("button", "Successor: A new Claude Code session");
  await window.shows(/Gemini.*Not connected/s, ".menu-item[aria-disabled=true]");
  await window.click("menuitemradio", "A new Codex CLI session");
  await window.shows("A new Codex CLI session", ".successor-choice");

  world.watchbill("init", "--harness", "gemini");
  firstHook(world, "gemini");
  await window.click("button", "Sessions");
  await window.click("button", /AGENT-3/);
  await window.click("tab", "Details");
  await window.shows(/Lanes\s+Unsupported/, ".state-panel");
  await window.screenshot("harnesses-inspector-dark");
});
