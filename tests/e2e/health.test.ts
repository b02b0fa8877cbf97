import { expect, test } from "vitest";
import { connected } from "./rig/connected";
import { FakeAgent } from "./rig/fake-agent";
import { AppWindow, GRAPH_NODE, Key } from "./rig/window";

const SUMMARY = "[aria-label=Summary]";
const DIALOG = "[role=dialog]";
const EDIT = { tool_name: "Edit", tool_input: { file_path: "README.md" } };

test("a session that nears its limit shows so at once, with its lane", async () => {
  const { world } = await connected();
  const agent = new FakeAgent(world);
  await agent.startTurn();
  const window = await AppWindow.open(world);
  await window.click("button", /MAIN Working/);
  await window.click("tab", "Details");
  await window.shows(/Context\s+unknown/, "[aria-label=Inspector]");

  const lane = await agent.startLane({
    type: "Explore",
    description: "Find the retries",
    brief: "Look in src.",
  });
  await window.shows(/Explore Find the retries\s+Running/, GRAPH_NODE);
  agent.used(150_000);
  await agent.hook("PostToolUse", EDIT);
  await window.shows("Near its limit", GRAPH_NODE);
  await window.shows("75%", "[aria-label=Inspector]");
  await window.shows("1 near its limit", SUMMARY);

  lane.used(12_000);
  await lane.finish("There are three.");
  await window.shows("Finished · 12k tokens · claude-haiku-4-5", GRAPH_NODE);
  await window.click("button", "Explore");
  await window.shows(/Look in src\.[\s\S]*claim[\s\S]*There are three\./, DIALOG);
});

test("a policy's card trusts it, and a turn that then ends red leads from the Inbox to the output", async () => {
  const { world } = await connected();
  const window = await AppWindow.open(world);
  await window.click("button", "Inbox");
  world.write(
    ".watchbill/policy.toml",
    '[completion]\nmax_blocks = 0\n\n[[checks]]\nname = "tests"\nrun = "! grep broken README.md"\n',
  );
  const agent = new FakeAgent(world);
  await agent.hook("SessionStart", { source: "startup" });
  await window.shows('+name = "tests"', "article");
  await window.click("button", "Approve policy change");
  await window.shows("Trusted", "[aria-label=History]");
  // The settled card goes when the pointer leaves it, which moves what is below.
  await window.click("button", "Inbox");
  await window.shows("Nothing to decide");

  await agent.hook("UserPromptSubmit", { prompt: "Carry on." });
  world.write("README.md", "broken on purpose\n");
  await agent.hook("PostToolUse", EDIT);
  await agent.stop();
  await window.click("button", /Ended red.*MAIN/);
  await window.shows("1 ended red", SUMMARY);
  await window.click("tab", "Details");
  await window.click("button", "Failed tests");
  await window.shows("broken on purpose", DIALOG);
  await window.press(Key.Escape);
  await expect.poll(() => window.text(DIALOG)).toBe("");
  await window.shows("ended on a failing check", "[aria-label=Inspector]");

  // No hook announces what the owner's editor saves.
  world.write("README.md", "mended\n");
  await window.shows("Checks stale", GRAPH_NODE);
  await expect.poll(() => window.text(SUMMARY)).not.toContain("ended red");
  await agent.hook("UserPromptSubmit", { prompt: "Is it mended?" });
  await agent.stop();
  await window.shows("Checks pass", GRAPH_NODE);
  world.write("README.md", "broken again\n");
  await window.shows(/Stale\s*tests\s*passed, but README.md changed since/, "[aria-label=Inspector]");
  await window.screenshot("checks-out-of-date");
});
