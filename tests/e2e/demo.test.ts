import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Claude } from "./rig/claude";
import { AppWindow, GRAPH_NODE } from "./rig/window";
import { newWorld } from "./rig/world";

test("the demo shows live agents and a real decision, and touches nothing of the owner's", async () => {
  const world = newWorld();
  const claude = await Claude.install(world);
  const settings = readFileSync(claude.settingsFile, "utf8");
  const window = await AppWindow.open(world);

  await window.click("button", "Try the demo");
  await window.shows("Demo", "[aria-label=Demo]");
  await window.shows("MAIN", GRAPH_NODE);
  await window.shows(/needs you/i, GRAPH_NODE);
  for (const sign of ["Ended red", "Near its limit", "Checks pass"]) await window.shows(sign, GRAPH_NODE);
  await window.click("button", "Inbox");
  await window.click("button", /^Approve/);
  await window.shows("Approved");
  expect(readFileSync(claude.settingsFile, "utf8")).toBe(settings);

  await window.click("button", "Leave demo");
  await window.shows("Welcome to Watchbill");
  expect(readFileSync(claude.settingsFile, "utf8")).toBe(settings);
});
