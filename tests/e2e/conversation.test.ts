/** Reading and searching conversations in the real window. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { expectAccessible } from "./rig/axe";
import { connected } from "./rig/connected";
import { say, shell, write } from "./rig/driver";
import { DRIVERS } from "./rig/drivers";
import { FakeAgent } from "./rig/fake-agent";
import { bash, call } from "./rig/model";
import { AppWindow, GRAPH_NODE, Key } from "./rig/window";
import { newWorld } from "./rig/world";

const SAID = "[aria-label='What was said']";
const ANSWER = `It now tries **twice**, with a marmalade backoff.

- See [the notes](https://example.test/notes)
- <img src="x.png" onerror="document.title = 'run'">`;

const NODE = /shop \| MAIN/;

describe.each(Object.entries(DRIVERS))("%s", (harness, install) => {
  test("a prompt and its answer appear, a call opens to its output, and a search opens a hit", async () => {
    const world = newWorld();
    const driver = await install(world);
    world.watchbill("init", "--harness", harness);
    const window = await AppWindow.open(world);
    let finish = (): void => {};
    const isWatched = new Promise<void>((resolve) => {
      finish = resolve;
    });
    const turn = driver.scripts.add(
      shell("echo $((6 * 7)) retries"),
      write(join(world.repo, "retry.txt"), "Try twice\n"),
      () => isWatched.then(() => say(ANSWER)),
    );
    const run = driver.headless(turn.prompt);
    await turn.request(2);

    await window.click("button", NODE);
    await window.shows(turn.prompt, ".said[data-kind=prompt]");
    await window.click("button", "2 calls, 1 file");
    await window.click("button", /echo .*retries/);
    await window.shows("42 retries", ".call-body");
    await window.click("button", /^(?!.*MAIN).*retry\.txt/);
    await window.shows("Try twice", ".call-body .diff-code-insert");

    finish();
    await run.finished;
    await window.shows("twice", `${SAID} .markdown strong`);
    await window.shows(/the notes \(https:\/\/example.test\/notes\)\s+<img src="x.png"/, SAID);
    expect(await window.evaluate("return document.querySelectorAll('.talk :is(a, img)').length")).toBe(0);
    expect(await window.text(SAID)).toContain("42 retries");
    expect(await window.text(SAID)).not.toContain("WATCHBILL PACKET");
    await window.shows("Resume", ".inspector > footer");
    await window.screenshot(`conversation-${harness}`);
    await window.click("button", "Close the inspector");

    await window.press(Key.Control, "k");
    await window.shows("Screens", ".palette");
    for (const key of "marmalade back") await window.press(key);
    await window.click("option", /^It now tries|marmalade backoff/);
    await window.shows("marmalade back", "[data-hit] mark.match");
  });
});

test("a long conversation pages back without a jump, follows only at its end, and opens at a hit", async () => {
  const world = newWorld();
  world.watchbill("init", "--harness", "claude");
  const agent = new FakeAgent(world);
  await agent.startTurn();
  for (let turn = 1; turn <= 300; turn++) {
    agent.said("user", `Question ${turn}?`);
    agent.said("assistant", `Answer **${turn}**.\n\n- One reason\n- Another, for case ${turn} only`);
  }
  const window = await AppWindow.open(world, { theme: "dark" });
  await window.resize(1024, 640);
  const inView = <T>(body: string): Promise<T> =>
    window.evaluate(`const view = document.querySelector("${SAID}"); ${body}`);
  const below = (): Promise<number> =>
    inView("return view.scrollHeight - view.clientHeight - view.scrollTop");
  const rows = (): Promise<number> => inView("return view.querySelectorAll('.said').length");

  await window.click("button", NODE);
  await window.shows("Answer 300.", SAID);
  expect(await window.text(SAID)).not.toContain("Question 1?");
  agent.said("assistant", "No hook tells of this.");
  await window.shows("No hook tells of this.", SAID);
  await expect.poll(below).toBeLessThan(2);

  const held = await rows();
  const top = await inView<number>(`view.scrollTop = 0;
    window.watched = view.querySelector(".said");
    return watched.getBoundingClientRect().top`);
  const drift = async (): Promise<number> =>
    Math.abs((await inView<number>("return watched.getBoundingClientRect().top")) - top);
  await expect.poll(rows).toBeGreaterThan(held);
  await expect.poll(drift).toBeLessThan(2);
  agent.said("assistant", "Nor of this.");
  await window.shows("Nor of this.", SAID);
  expect(await drift()).toBeLessThan(2);
  await window.click("button", "Latest");
  await expect.poll(below).toBeLessThan(2);

  await window.click("button", "Peers");
  await window.type("Search", "FOR CASE 40 only");
  await window.shows("for case 40 only", ".hit mark");
  await expectAccessible(window, "matches in conversations");
  await window.screenshot("conversation-matches");
  await window.click("button", /for case 40 only/);
  await window.shows("for case 40 only", "[data-hit] mark.match");
  const isHitInSight = (): Promise<boolean> =>
    inView(`const [hit, all] = [view.querySelector(".match"), view].map((it) => it.getBoundingClientRect());
      return hit.top >= all.top && hit.bottom <= all.bottom`);
  await expect.poll(isHitInSight).toBe(true);
  await window.screenshot("conversation-hit");
  await window.click("button", "Show at full width");
  await expect.poll(isHitInSight).toBe(true);
  await expectAccessible(window, "a conversation at full width");
  await window.screenshot("conversation-full");
  await window.click("button", "Latest");
  await window.shows("Nor of this.", SAID);

  rmSync(agent.transcript);
  await window.shows(/\S/, ".said[data-kind=notice]");
  expect(await window.text(SAID)).not.toContain("Answer 300.");
});

test("a turn is read once its end has been seen, a draft outlasts a reload, and a title comes back", async () => {
  const world = newWorld();
  world.watchbill("init", "--harness", "claude");
  const agent = new FakeAgent(world);
  agent.said("user", "Retry a login on 503");
  await agent.hook("SessionStart", { source: "startup" });
  await agent.hook("UserPromptSubmit", { prompt: "Retry a login on 503" });
  agent.said("assistant", "Twice, or until it works?");
  await agent.stop();
  const window = await AppWindow.open(world);
  await window.shows(/unread/i, GRAPH_NODE);
  await window.click("button", NODE);
  await window.shows("Twice, or until it works?", SAID);
  await expect.poll(() => window.text(GRAPH_NODE)).not.toMatch(/unread/i);

  await window.type("Reply", "Twice");
  await window.click("button", "Rename");
  await window.press(Key.Backspace);
  await window.click("button", "Save");
  await window.shows(/title is empty/, ".dialog");
  await window.type("Title", "Tries");
  await window.click("button", "Save");
  await window.shows(/^Tries$/, ".inspector h2");
  await window.click("button", "Rename");
  await window.press(Key.Backspace);
  await window.click("button", "Save");
  await window.shows("Retry a login on 503", ".inspector h2");
  await window.click("button", "Rename");
  await window.type("Title", "Logins");
  await window.click("button", "Save");
  await window.shows(/^Logins$/, ".inspector h2");
  await window.click("button", "Rename");
  await window.click("button", "Use its own title");
  await window.shows("Retry a login on 503", ".inspector h2");
  await expectAccessible(window, "a conversation with a draft");
  await window.screenshot("conversation-draft");

  await window.evaluate("location.reload()");
  await expect.poll(() => window.text(".inspector")).toBe("");
  await window.click("button", NODE);
  await expect
    .poll(() => window.evaluate("return document.querySelector('.reply textarea')?.value"))
    .toBe("Twice");
});

test("a subagent's conversation opens inside its call, a search finds a phrase there, and a compaction opens to its summary", async () => {
  const { world, claude } = await connected();
  const lane = claude.model.script(bash("echo $((6 * 7)) callers"), { text: "Only the till calls it." });
  const brief = { description: "Find the callers", prompt: lane.prompt, subagent_type: "general-purpose" };
  const turn = claude.model.script(call("Agent", brief), { text: "I have asked." });
  const run = claude.headless(turn.prompt);
  await run.finished;
  const window = await AppWindow.open(world);

  await window.click("button", NODE);
  await window.click("button", /^(?!.*MAIN)(?!.*general-purpose).*Find the callers/);
  await window.shows(/Its session.*echo.*Only the till calls it/s, ".subagent");
  await window.screenshot("conversation-subagent");

  await window.click("button", "Peers");
  await window.type("Search", "42 callers");
  await window.click("button", /42 callers.*a subagent/);
  await window.shows("42 callers", "[data-hit] mark.match");
  await window.click("button", "Show the session’s");
  await window.shows("I have asked.", SAID);

  const summary = "Only the **till** calls it.\n\n1. Asked a subagent\n2. Left `pay.rs` alone";
  const compaction = claude.model.script({ text: `<summary>${summary}</summary>` });
  const { terminal } = await claude.interactive({ resume: run.threadId });
  await terminal.submit(`/compact ${compaction.prompt}`);
  await terminal.shows("Compacted");
  await window.click("button", "Sessions");
  await window.resize(1024, 640);
  await window.click("button", NODE);
  await window.shows(/^Context compacted\s*$/, ".said[data-kind=compaction]");
  await window.click("button", "Context compacted");
  await window.shows(/^till$/, ".said[data-kind=compaction] strong");
  expect(await window.text(SAID)).toContain("I have asked.");
  expect(await window.text(SAID)).not.toContain("This session is being continued");
  await expectAccessible(window, "a compaction");
  await window.screenshot("conversation-compaction");
});

test.for(["light", "dark"] as const)(
  "a long question and a long plan fit the smallest window, in %s",
  async (theme) => {
    const world = newWorld();
    world.watchbill("init", "--harness", "claude");
    const agent = new FakeAgent(world);
    agent.said("user", "Retry a login on 503");
    await agent.startTurn();
    const window = await AppWindow.open(world, { theme });
    await window.resize(1024, 640);
    const options = (...labels: string[]): object[] =>
      labels.map((label) => ({ label, description: `What <b>${label}</b> would mean for a shopper` }));
    const questions = [
      { question: "How often should it try?", header: "Tries", options: options("Twice", "Forever") },
      { question: "On which?", header: "Codes", options: options("502", "503", "504"), multiSelect: true },
    ];
    const plan = `# Retry\n\n${"1. Change `login.rs`, and **test** it\n".repeat(30)}\nThen ship.`;
    const isInSight = (selector: string): Promise<boolean> =>
      window.evaluate(
        `const element = document.querySelector(arguments[0]);
      const { x, y, width, height } = element.getBoundingClientRect();
      return element.contains(document.elementFromPoint(x + width / 2, y + height / 2))`,
        selector,
      );

    for (const [tool_name, tool_input, end, presses] of [
      [
        "AskUserQuestion",
        { questions },
        "<b>504</b>",
        [
          ["radio", "Twice"],
          ["checkbox", "503"],
          ["button", "Answer"],
        ],
      ],
      ["ExitPlanMode", { plan }, "Then ship.", [["button", "Approve plan"]]],
    ] as const) {
      const answered = agent.hook("PermissionRequest", { tool_name, tool_input });
      await window.click("button", "Inbox");
      await window.shows(end, "article");
      await expectAccessible(window, `${tool_name} in the Inbox`);
      await window.screenshot(`asking-inbox-${tool_name}-${theme}`);
      await window.click("button", "Sessions");
      await window.click("button", NODE);
      await window.shows(end, ".waiting");
      expect(await isInSight(".reply textarea")).toBe(true);
      expect(await isInSight(".asking-buttons button:last-child")).toBe(true);
      await expectAccessible(window, `${tool_name} above the reply box`);
      await window.screenshot(`asking-${tool_name}-${theme}`);
      await window.type("Reply", `Keep the old delay between tries, whatever else you change${Key.Enter}`);
      await window.shows(/Queued.*Keep the old delay/s, ".pending");
      expect(await isInSight(".asking-buttons button:last-child")).toBe(true);
      await window.screenshot(`asking-queued-${tool_name}-${theme}`);
      await window.click("button", "Take back");
      await window.shows(/^$/, ".pending");
      await window.press(Key.Control, "a");
      await window.press(Key.Backspace);
      for (const [role, name] of presses) await window.click(role, name);
      expect(JSON.stringify(await answered)).toContain("allow");
      await window.shows(/^$/, ".waiting-card");
    }
  },
);
