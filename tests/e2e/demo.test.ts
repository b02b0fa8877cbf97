import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Claude } from "./rig/claude";
import { AppWindow, EDGE_LABEL, GRAPH_NODE } from "./rig/window";
import { newWorld } from "./rig/world";

test("the demo shows live agents, overlaps, a decision, a collision, a question, a rotation and a false report, and touches nothing of the owner's", async () => {
  const world = newWorld();
  const claude = await Claude.install(world);
  const settings = readFileSync(claude.settingsFile, "utf8");
  const window = await AppWindow.open(world);

  await window.click("button", "Try the demo");
  await window.shows("Demo", "[aria-label=Demo]");
  await window.shows("MAIN", GRAPH_NODE);
  await window.shows(/needs you/i, GRAPH_NODE);
  for (const sign of ["Ended red", "Near its limit", "Checks stale"]) await window.shows(sign, GRAPH_NODE);
  for (const link of ["may overlap", "both changed pay.rs", "1 message"])
    await window.shows(link, EDGE_LABEL);
  await window.click("button", "Inbox");
  await window.click("button", /^Approve/);
  await window.shows("Approved");

  await window.shows("both want to write", "article");
  await window.screenshot("demo-inbox");
  await window.click("button", "Sessions");
  await window.shows("collision", EDGE_LABEL);
  await window.screenshot("demo-collision");
  await window.click("button", "Inbox");
  await window.click("button", "Give it a worktree");
  await window.shows("Settled", "[aria-label=History]");

  await window.shows("Should a shopper be told", "article");
  await window.click("button", "Tell them after 10 s");
  await window.shows("Answered");

  await window.click("button", "Review the handoff");
  await window.shows("Claimed (the session): No test covers a retry after a restart", "[aria-label=Preview]");
  await window.screenshot("demo-composer");
  await window.click("button", "Approve rotation");
  await window.shows("The source is archived", "[aria-label=Rotation]");
  await window.screenshot("demo-rotation");
  await window.click("button", "Show the successor");
  await window.shows("handed off", EDGE_LABEL);
  await window.shows(/FORMER QA\s*Idle\s*Archived/, GRAPH_NODE);
  expect(await window.text(EDGE_LABEL)).not.toContain("collision");
  await window.shows("follow a script", ".reply-route");
  await window.screenshot("demo-handed-off");
  await window.click("button", "Ledger");
  await window.shows("A shopper gets one receipt");

  await window.click("button", "Tasks");
  await window.shows(/T-1.*Ready to accept.*T-2.*Needs your decision/s, '[aria-label="To decide"]');
  await window.click("button", "Read the audit");
  await window.shows("the test file was deleted");
  await window.shows("few_cents.sh", ".reported-diff");
  await window.screenshot("demo-caught");
  await window.click("button", "Request correction");
  await window.click("button", "Send correction");
  await window.shows("The report holds up");
  await window.click("button", /^Accept$/);
  await window.click("button", "Integrate");
  await window.shows("Integrated into main");
  expect(readFileSync(claude.settingsFile, "utf8")).toBe(settings);

  await window.click("button", "Leave demo");
  await window.shows("Welcome to Watchbill");
  expect(readFileSync(claude.settingsFile, "utf8")).toBe(settings);
});
