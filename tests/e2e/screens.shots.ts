/** `make screenshots`: every screen of the real window, for a person to look at. */
import { describe, expect, test } from "vitest";
import { Claude } from "./rig/claude";
import { crowd } from "./rig/crowd";
import { FakeAgent } from "./rig/fake-agent";
import { FORCE_PUSH } from "./rig/force-push";
import { history } from "./rig/history";
import { AppWindow, GRAPH_NODE } from "./rig/window";
import { newWorld } from "./rig/world";

/** A screen, one of its views, and what is there once it is drawn. */
const VIEWS = [
  ["Ledger", "Card", ".card-head"],
  ["Ledger", "Goal", ".cm-content"],
  ["Ledger", "Packet", ".packet pre"],
  ["Ledger", "Briefs", ".brief"],
  ["Ledger", "Spend", ".ranking"],
  ["Settings", "Projects", ".project-row"],
  ["Settings", "Harnesses", ".harness"],
  ["Settings", "Policy", ".cm-content"],
  ["Settings", "Doctor", ".findings"],
] as const;

describe.for(["light", "dark"] as const)("%s", (theme) => {
  test("first run and the demo", async () => {
    const world = newWorld();
    await Claude.install(world);
    const window = await AppWindow.open(world, { theme });
    const isDark = await window.evaluate("return matchMedia('(prefers-color-scheme: dark)').matches");
    expect(isDark).toBe(theme === "dark");
    await window.shows("Welcome");
    await window.screenshot(`first-run-${theme}`);
    await window.type("Project folder", world.repo);
    await window.shows("PreToolUse");
    await window.screenshot(`first-run-plan-${theme}`);
    await window.click("button", "Try the demo");
    await window.shows(/needs you/i, GRAPH_NODE);
    await window.screenshot(`demo-${theme}`);
  });

  test("the ledger and the settings", async () => {
    const world = newWorld();
    await Claude.install(world);
    await history(world);
    const window = await AppWindow.open(world, { theme });
    if (theme === "dark") await window.resize(1024, 640);
    for (const [screen, view, drawn] of VIEWS) {
      await window.click("button", screen);
      await window.click("radio", view);
      await window.shows(/\S/, drawn);
      if (view === "Briefs") await window.evaluate("document.querySelector('.brief button').click()");
      await window.screenshot(`${screen}-${view}-${theme}`.toLowerCase());
    }

    await window.click("radio", "Policy");
    await window.click("button", "Add make test");
    await window.click("textbox", "Policy");
    await window.press("x");
    world.write(".watchbill/policy.toml", "[lanes]\nmax_at_once = 2\n");
    await window.shows("changed on disk");
    await window.shows("Mend that line");
    await window.screenshot(`settings-policy-trouble-${theme}`);
    await window.click("button", "Ledger");
    await window.click("radio", "Card");
    await window.click("button", "Supersede O-1");
    await window.screenshot(`ledger-supersede-${theme}`);
  });

  test("a handoff, its rotation, and a collision", async () => {
    const world = newWorld();
    await Claude.install(world);
    await history(world);
    const [source, other] = [new FakeAgent(world), new FakeAgent(world)];
    const edit = { file_path: `${world.repo}/README.md` };
    await other.startTurn();
    await source.startTurn();
    await other.beforeTool("Edit", edit);
    await source.beforeTool("Edit", edit);
    source.used(150_000);
    await source.hook("PostToolUse", { tool_name: "Read", tool_input: edit });
    const window = await AppWindow.open(world, { theme });
    if (theme === "dark") await window.resize(1024, 640);
    await window.click("button", "Inbox");
    await window.shows("Give it a worktree");
    await window.shows("Review the handoff");
    await window.screenshot(`inbox-rotation-${theme}`);

    await window.click("button", "Review the handoff");
    await window.type("Your words: Goal", "Finish the retries before the coupons.");
    await window.shows("Owner: Finish the retries before the coupons.");
    await window.screenshot(`handoff-composer-${theme}`);
    await window.click("button", /^Seal$/);
    await window.shows("Sealed as");
    world.write("README.md", "Changed after sealing.\n");
    await window.click("button", "Successor:");
    await window.click("menuitemradio", new RegExp(other.threadId.slice(0, 8)));
    await window.click("button", "Approve rotation");
    await window.shows("Show the successor");
    await other.kill();
    await window.shows("has stalled");
    await window.screenshot(`handoff-stalled-${theme}`);
    await window.click("button", "Choose another successor");
    await window.shows("Show the successor");
    await window.screenshot(`handoff-rotation-${theme}`);
    await window.click("button", "All handoffs");
    await window.shows("Rotating");
    await window.screenshot(`handoffs-${theme}`);
  });

  test.for([1, 30])("%i sessions", async (count) => {
    const world = newWorld();
    const [main] = await crowd(world, count);
    world.watchbill("log", "Chose exponential back-off, capped at 30 s");
    world.watchbill("log", "Retry login on 503", "--kind", "ship");
    const window = await AppWindow.open(world, { theme });
    const shoot = (screen: string): Promise<string> => window.screenshot(`${screen}-${count}-${theme}`);
    const reply = main?.beforeTool("Bash", { command: FORCE_PUSH });

    await window.shows(/needs you/i, GRAPH_NODE);
    await shoot("graph");
    await window.click("button", /shop.*MAIN/);
    await window.shows("Watch only");
    await shoot("inspector");
    await window.click("radio", "List");
    await shoot("list");
    await window.click("button", "Inbox");
    await window.shows(FORCE_PUSH);
    await shoot("inbox");
    await window.click("button", /^Deny$/);
    expect((await reply)?.hookSpecificOutput?.permissionDecision).toBe("deny");
    await window.click("button", "Ledger");
    await window.shows("exponential back-off");
    await shoot("ledger");
    await window.click("radio", "Spend");
    await window.shows(/\S/, ".ranking, .empty-state");
    await shoot("spend");
  });
});
