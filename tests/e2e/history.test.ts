/** A first run with something in it: sessions from before Watchbill was connected. */
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectAccessible } from "./rig/axe";
import { Claude } from "./rig/claude";
import { claudeDriver } from "./rig/claude-driver";
import { codexDriver, ownTool, runLane } from "./rig/codex";
import { run, say, shell } from "./rig/driver";
import { FakeAgent } from "./rig/fake-agent";
import { geminiDriver } from "./rig/gemini";
import { call } from "./rig/model";
import { pastSession } from "./rig/past";
import { AppWindow, GRAPH_NODE } from "./rig/window";
import { newWorld } from "./rig/world";

const FOUND = '[aria-label="Projects found"]';
const spend = ["spend", "--days", "365"];

test("the first run offers the project that three real CLIs worked in, and imports their sessions and spend", async () => {
  const world = newWorld();
  const [claude, codex, gemini] = [
    await claudeDriver(world),
    await codexDriver(world),
    await geminiDriver(world),
  ];
  const turns = {
    claude: claude.scripts.add(shell("ls"), say("Listed.", { input: 30_000, output: 300 })),
    codex: codex.scripts.add(shell("ls"), say("Listed.")),
    gemini: gemini.scripts.add(shell("ls"), say("Listed.")),
  };
  await claude.headless(turns.claude.prompt).finished;
  await codex.headless(turns.codex.prompt).finished;
  await gemini.headless(turns.gemini.prompt).finished;
  const spent = [turns.claude.tokens, turns.codex.tokens, turns.gemini.tokens];
  const total = spent.reduce((sum, each) => sum + each);

  const window = await AppWindow.open(world);
  await window.resize(1024, 640);
  await window.shows(/shop.*3 sessions.*Claude Code, Codex CLI, Gemini CLI/s, FOUND);
  await window.click("button", "shop");
  await window.shows("Import 3 past sessions");
  await window.screenshot("history-connect");
  await expectAccessible(window, "the offer to import");
  await window.click("button", /^Connect$/);
  await window.shows("Imported 3 past sessions of shop, and 36.5k tokens.");
  await window.shows(/(History.*){3}/s, GRAPH_NODE);
  await window.shows(/For a live one, press New session.*&& claude/s);
  await window.screenshot("history-sessions");
  await expectAccessible(window, "a finished import");
  expect(await window.text()).not.toContain("Skipped");
  expect(world.sessions()).toMatchObject(
    Object.keys(turns).map((harness, index) => ({
      harness,
      is_history: true,
      vitals: { tokens: { value: spent[index] } },
    })),
  );
  expect(world.json("spend")).toMatchObject({ total: { total }, unknown: [] });

  await window.click("button", /^Dismiss$/);
  for (const [name, { prompt }] of [
    ["Gemini CLI", turns.gemini],
    ["Codex CLI", turns.codex],
    ["Claude Code", turns.claude],
  ] as const) {
    if (await window.text(".inspector")) await window.click("button", "Close the inspector");
    await window.click("button", new RegExp(`History.*${name}`));
    await window.shows(prompt, ".said[data-kind=prompt]");
    await window.shows(/\bls\b.*Listed\./s, ".transcript");
    await window.shows("closed", ".reply-route");
    await window.screenshot(`history-conversation-${name.split(" ")[0]}`);
  }
  await expectAccessible(window, "an imported conversation");
  await window.click("tab", "Details");
  await window.shows(/did not see this session run.*Health\s+Unknown/s, ".inspector");
  await window.screenshot("history-inspector");
  await window.click("button", "Ledger");
  await window.click("radio", "Spend");
  await window.shows("36.5k", ".spend-totals");
  await window.shows(/(History.*){3}/s, '[aria-label="By session"]');
  await window.screenshot("history-spend");

  const imported = world.sessions();
  const [ofClaude = "", ofCodex = "", ofGemini = ""] = imported.map(({ thread_id }) => thread_id);
  const again = [claude, codex, gemini].map(({ scripts }) => scripts.on("Carry on.", say("Carried on.")));
  await run(world, "claude", ["-p", "Carry on.", "--resume", ofClaude]).finished;
  await run(world, "codex", ["exec", "--dangerously-bypass-hook-trust", "resume", ofCodex, "Carry on."])
    .finished;
  await run(world, "gemini", ["--yolo", "--resume", ofGemini, "-p", "Carry on."]).finished;
  expect(world.json("import")).toMatchObject({ sessions: 0 });
  expect(world.sessions()).toMatchObject(
    imported.map(({ id }, index) => ({
      id,
      is_history: false,
      vitals: { tokens: { value: (spent[index] ?? 0) + (again[index]?.tokens ?? 0) } },
    })),
  );
});

test("each real CLI's subagents count as their session's, and a fork counts only its own replies", async () => {
  const world = newWorld();
  const [claude, codex, gemini] = [
    await Claude.install(world),
    await codexDriver(world),
    await geminiDriver(world),
  ];
  const claudeLane = claude.model.script({ text: "Two tills.", usage: { output_tokens: 11 } });
  const claudeTurn = claude.model.script(
    call("Agent", { description: "Count", prompt: claudeLane.prompt, run_in_background: false }),
  );
  const original = claude.headless(claudeTurn.prompt);
  await original.finished;
  const claudeFork = claude.model.script({ text: "Forked.", usage: { output_tokens: 159 } });
  await claude.headless(claudeFork.prompt, "--resume", original.threadId, "--fork-session").finished;

  const codexLane = codex.scripts.add(say("Two tills.", { input: 700, output: 7 }));
  const codexTurn = codex.scripts.add(...runLane(codexLane.prompt), say("Counted."));
  const { output } = await codex.headless(codexTurn.prompt).finished;
  const [, parent = ""] = output.match(/session id: (\S+)/) ?? [];
  const codexFork = codex.scripts.add(say("Forked.", { input: 45, output: 5 }));
  await run(world, "codex", ["exec", "fork", parent, codexFork.prompt]).finished;

  const geminiLane = gemini.scripts.add(ownTool("complete_task", { result: { response: "Two tills." } }));
  const geminiTurn = gemini.scripts.add(
    ownTool("invoke_agent", { agent_name: "generalist", prompt: geminiLane.prompt }),
    say("Counted."),
  );
  await gemini.headless(geminiTurn.prompt).finished;

  world.watchbill("init");
  expect(world.json("import")).toMatchObject({ sessions: 5, skipped: 0 });
  expect([claudeLane, codexLane, geminiLane].map(({ tokens }) => tokens)).not.toContain(0);
  expect(world.sessions()).toMatchObject(
    [
      claudeTurn.tokens + claudeLane.tokens,
      claudeFork.tokens,
      codexTurn.tokens + codexLane.tokens,
      codexFork.tokens,
      geminiTurn.tokens + geminiLane.tokens,
    ].map((value) => ({ vitals: { tokens: { value } } })),
  );
});

test("a long import shows its progress, and carries on after Cancel and after the window is killed", async () => {
  const world = newWorld();
  for (let hours = 1; hours <= 300; hours += 1) pastSession(world, world.repo, hours, 400);
  world.watchbill("init", "--harness", "claude");
  const killed = await AppWindow.open(world, { theme: "dark" });
  await killed.resize(1024, 640);
  await killed.shows("Nobody is on watch");
  await killed.click("button", "Settings");
  await killed.click("button", "Import past sessions");
  await killed.shows(/Importing the past sessions of shop\s+\d\d of 300/);
  await killed.screenshot("history-progress-dark");
  await killed.click("button", /^Cancel$/);
  await killed.shows(/stopped at \d+ of 300/);
  expect(await killed.text("[role=alert]")).toBe("");
  await killed.click("button", "Continue");
  await killed.shows(/Importing.*\d+ of 300/s);
  await killed.close();

  const window = await AppWindow.open(world, { theme: "dark" });
  await window.resize(1024, 640);
  await window.shows("The import of shop stopped");
  await window.screenshot("history-stopped-dark");
  await expectAccessible(window, "a stopped import");
  await window.click("button", "Continue");
  await expect.poll(() => window.text(".banners"), { timeout: 120_000 }).toContain("Imported 300 past");
  expect(world.json(...spend)).toMatchObject({ total: { total: 300 * 400 * 1000 }, unknown: [] });
  await window.click("radio", "List");
  await window.shows(/(History.*){6}/s, "tbody");
  await window.screenshot("history-list-dark");

  await window.click("radio", "Graph");
  await new FakeAgent(world).hook("SessionStart", { source: "startup" });
  await window.shows("shop | MAIN", GRAPH_NODE);
  expect(await window.text(GRAPH_NODE)).not.toContain("History");
});

test.each([
  { projects: 0, theme: "light" },
  { projects: 3, theme: "dark" },
  { projects: 30, theme: "light" },
  { projects: 30, theme: "dark" },
] as const)(
  "with $projects projects in transcripts, the first run fits a small $theme window",
  async ({ projects, theme }) => {
    const world = newWorld();
    for (let number = 1; number <= projects; number += 1) {
      const folder = join(world.home, "work", number === 2 ? "a-long-name-".repeat(9) : `service-${number}`);
      mkdirSync(folder, { recursive: true });
      for (let each = 0; each < number; each += 1) pastSession(world, folder, number ** 2 + each);
    }
    const window = await AppWindow.open(world, { theme });
    await window.resize(1024, 640);
    await window.shows(
      projects ? new RegExp(`${projects} found\\s+service-1\\s+1 session`) : "no project to suggest",
    );
    await window.screenshot(`history-found-${projects}-${theme}`);
    await expectAccessible(window, "the projects found");
    const scroll = "document.querySelector('.first-run-scroll')";
    expect(await window.evaluate(`return ${scroll}.scrollHeight - ${scroll}.clientHeight`)).toBe(0);
    if (projects !== 3) return;

    await window.click("button", "service-3");
    expect(await window.evaluate("return document.activeElement.value")).toMatch(/service-3$/);
    await window.click("button", "Projects found");
    await window.click("button", "service-1");
    await window.click("checkbox", "Import 1 past session");
    await window.click("button", /^Connect$/);
    await window.shows("Nobody is on watch");
    await window.click("button", "Settings");
    await window.click("button", "Connect a project");
    await window.shows("2 found", FOUND);
    await window.screenshot("history-dialog-dark");
    expect(world.run("watchbill", ["sessions"], join(world.home, "work/service-1"))).toContain(
      "No session yet",
    );
  },
);
