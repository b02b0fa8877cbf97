/** A whole day in the window, with no pointer. */
import { join } from "node:path";
import { expect, test } from "vitest";
import { Claude } from "./rig/claude";
import { FakeAgent } from "./rig/fake-agent";
import { FORCE_PUSH, rewriteHistory } from "./rig/force-push";
import { Keyboard } from "./rig/keyboard";
import { bash, call, conversation, type Move, say } from "./rig/model";
import { AppWindow, GRAPH_NODE } from "./rig/window";
import { finished, Workers } from "./rig/worker";
import { newWorld } from "./rig/world";

const handoffTool =
  (action: string, told: RegExp): Move =>
  (request) => {
    const [, id, digest] = conversation(request).replaceAll('\\"', '"').match(told) ?? [];
    return call("mcp__watchbill__handoff", { action, id, digest });
  };

test("a day's work needs no pointer, and the focus is never trapped, lost or hidden", async () => {
  const world = newWorld();
  const claude = await Claude.install(world);
  const window = await AppWindow.open(world);
  await window.resize(1024, 640);
  const keyboard = await Keyboard.at(world, window);
  /** Tab and Shift+Tab both lead out of whatever is on the screen. */
  async function hasNoTrap(outside = /^Shortcuts/): Promise<void> {
    for (const key of ["Tab", "shift+Tab"]) {
      expect(await keyboard.round(key), key).toContainEqual(expect.stringMatching(outside));
    }
  }

  // Connect.
  await keyboard.tabTo(/^Project folder/);
  await keyboard.type(world.repo);
  await window.shows("PreToolUse");
  await hasNoTrap(/^Try the demo/);
  await keyboard.pressOn(/^Connect$/);
  await window.shows("Nobody is on watch");
  await keyboard.focusIs("main");

  // Deny, then approve.
  const agent = new FakeAgent(world);
  await agent.startTurn();
  const { rewritten } = rewriteHistory(world);
  const denied = agent.beforeTool("Bash", { command: FORCE_PUSH });
  await window.shows(/needs you/i, GRAPH_NODE);
  await keyboard.press("ctrl+2");
  await window.shows(FORCE_PUSH, ".card");
  await keyboard.focusIs("main");
  await keyboard.tabTo(/^Your words/);
  await keyboard.type("Not yet");
  await keyboard.press("Return");
  await keyboard.pressOn(/^Deny$/);
  expect((await denied).hookSpecificOutput).toMatchObject({
    permissionDecision: "deny",
    permissionDecisionReason: expect.stringContaining("Not yet"),
  });
  await window.shows("Not yet", ".history");
  await keyboard.focusIs(".cards, .card");

  await agent.hook("UserPromptSubmit", { prompt: "Try again." });
  const approved = agent.beforeTool("Bash", { command: FORCE_PUSH });
  await keyboard.choose("approve", "Review to approve or deny");
  await keyboard.focusIs(".card");
  await window.screenshot("keyboard-card");
  await keyboard.pressOn(/^Approve force push/);
  expect((await approved).hookSpecificOutput?.permissionDecision).not.toBe("deny");
  await expect.poll(() => world.approvals().map(({ state }) => state)).toContain("USED");
  await agent.stop();
  await hasNoTrap();

  // Inspect the session.
  await keyboard.press("ctrl+1");
  await window.shows("MAIN", GRAPH_NODE);
  await keyboard.pressOn(/shop \| MAIN/);
  await keyboard.focusIs(".inspector");
  await hasNoTrap();
  await keyboard.tabTo(/^Conversation$/);
  await keyboard.press("Left");
  await window.shows("Health", "[role=tabpanel]");
  await keyboard.press("Left");
  await window.shows(FORCE_PUSH, "[role=tabpanel]");
  await keyboard.press("Right");
  await keyboard.tabTo(/^Make MAIN/);
  await window.screenshot("keyboard-disabled");
  await keyboard.pressOn(/^Rename/, "shift+Tab");
  await keyboard.focusIs("[role=dialog] input[aria-label=Title]");
  await hasNoTrap(/^Cancel/);
  await keyboard.press("Escape");
  await keyboard.focusIs("[data-press=rename]");
  await keyboard.press("Escape");
  await keyboard.focusIs(".session-node");

  // Delegate, read the audit, accept and integrate.
  new Workers(claude.model).attempt(
    "T-1",
    1,
    bash("printf 'Hello\\nand welcome\\n' > greeting.txt"),
    finished("T-1", "It greets."),
  );
  await keyboard.choose("new task", "New task");
  for (const [field, text] of [
    [/^Outcome/, "Greet the customer"],
    [/^Verifier/, "grep Hello greeting.txt"],
  ] as const) {
    await keyboard.tabTo(field);
    await keyboard.type(text);
  }
  await keyboard.pressOn(/^Add task$/);
  await window.shows("The task is ready", "[aria-label=Conditions]");
  await keyboard.focusIs("main");
  await keyboard.pressOn(/^Delegate$/);
  await window.shows("The report holds up", ".task-verdict");
  await keyboard.focusIs("main *");
  await hasNoTrap();
  await keyboard.tabTo(/^Overview$/);
  await keyboard.press("Right");
  await window.shows("Hello", ".changed-file");
  expect((await keyboard.round()).filter((name) => name.startsWith("Comment on"))).toHaveLength(1);
  await keyboard.tabTo(/^Comment on new line 1/);
  await keyboard.press("Down");
  await keyboard.focusIs("[aria-label='Comment on new line 2']");
  await window.screenshot("keyboard-diff");
  await keyboard.pressOn(/^Accept$/, "shift+Tab");
  await window.shows("Integrate", ".task-decisions button");
  await keyboard.pressOn(/^Integrate$/);
  await expect.poll(() => world.git("show", "main:greeting.txt")).toBe("Hello\nand welcome");
  expect(world.git("merge-base", "main", rewritten)).toBe(rewritten);

  // Hand off.
  claude.model.scriptOn(
    "You are taking over from another session.",
    handoffTool("fetch", /"fetch" and id "(.+?)"/),
    handoffTool("ack", /"ack", id "(.+?)" and digest "(.+?)"/),
    say("Taken over."),
  );
  await keyboard.choose("hand off main", /Hand off…\s.*shop \| MAIN/);
  await window.shows("# Handoff from", "[aria-label=Preview]");
  await keyboard.tabTo(/^Your words: Goal/);
  await keyboard.type("Welcome every visitor.");
  await hasNoTrap();
  await keyboard.choose("approve rotation", "Handoff from");
  await keyboard.focusIs(".handoff-decision");
  await keyboard.press("Tab");
  await keyboard.focusIs("[data-show='approve rotation']");
  await keyboard.press("Return");
  await window.shows("The source is archived", "[aria-label=Rotation]");
  await keyboard.focusIs("main *");

  // Search.
  await keyboard.press("ctrl+5");
  await keyboard.focusIs(".peers-box input");
  await hasNoTrap();
  await keyboard.tabTo(/^Search$/);
  await keyboard.type("visitor");
  await window.shows("Welcome every visitor", ".hit");
  await keyboard.pressOn(/Welcome every visitor/);
  await window.shows("Handoff", "h1");
  await keyboard.focusIs("main");
  await keyboard.press("ctrl+6");
  await window.shows("T-1", ".entries");
  await hasNoTrap();

  // Settings.
  await keyboard.press("ctrl+comma");
  await window.shows("Standing grants");
  await hasNoTrap();
  await keyboard.tabTo(/^Watch only/);
  await keyboard.press("space");
  await window.shows("Watch only", ".banners");
  await keyboard.choose("edit policy", "Edit the policy");
  await keyboard.focusIs(".cm-content");
  await keyboard.type("# Ours");
  await keyboard.press("ctrl+s");
  await expect.poll(() => world.run("cat", [join(world.repo, ".watchbill/policy.toml")])).toContain("# Ours");
  await hasNoTrap();

  expect([...keyboard.faults]).toEqual([]);
});
