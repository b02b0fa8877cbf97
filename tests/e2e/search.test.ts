import { expect, test } from "vitest";
import { FakeAgent } from "./rig/fake-agent";
import { AppWindow, Key } from "./rig/window";
import { newWorld } from "./rig/world";

test.for(["light", "dark"] as const)("the owner finds things and opens them, in %s", async (theme) => {
  const world = newWorld();
  world.watchbill("init", "--yes");
  const agent = new FakeAgent(world);
  await agent.hook("SessionStart", { source: "startup" });
  world.watchbill("rename", agent.threadId, "Backoff for logins");
  const lane = await agent.startLane({
    type: "Explore",
    description: "Find callers",
    brief: "Who uses the backoff?",
  });
  await lane.finish("Only checkout does.");
  world.watchbill("record", "decision", "Cap the backoff at 30 s, and show <b>no</b> spinner");
  world.watchbill("handoff", "draft", "--from", agent.threadId);
  for (let step = 1; step <= 9; step++) world.watchbill("log", `Tried a backoff of ${step} s`);
  const window = await AppWindow.open(world, { theme });

  await window.shows("Backoff for logins");
  await window.press(Key.Control, "k");
  await window.shows("Screens", ".palette");
  for (const key of "backoff spin") await window.press(key);
  await window.shows("<b>no</b> spinner", ".palette [data-selected=true]");
  await window.screenshot(`search-palette-${theme}`);
  await window.press(Key.Enter);
  await window.shows("D-1 by owner", "[role=dialog]");
  await window.screenshot(`search-record-${theme}`);
  await window.press(Key.Escape);

  await window.click("button", "Peers");
  await window.type(/^Search/, "BACKO");
  await window.shows(/^D-1: Cap the.*From Backoff.*Who uses.*of 9 s/s, ".hit");
  await window.shows("Backoff for logins", ".peer-row");
  expect(new Set((await window.text(".hit mark")).toLowerCase().split("\n"))).toEqual(new Set(["backoff"]));
  await window.screenshot(`search-${theme}`);
  await window.click("button", /^Who uses/);
  await window.shows("Only checkout does.", "[role=dialog]");
  await window.press(Key.Escape);
  await expect.poll(() => window.text(".hit:focus")).toContain("Who uses");
  await window.press(Key.Down);
  await window.shows("of 9 s", ".hit:focus");

  expect(await window.text(".hit")).not.toContain("of 1 s");
  await window.click("button", "More in Ledger");
  await window.shows("of 1 s", ".hit");
  await window.click("radio", "Handoffs");
  await window.click("button", /From Backoff for logins · Draft/);
  await window.shows("First safe action");
});
