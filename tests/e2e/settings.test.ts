/** The owner's own edits, made in the real window: the policy, the goal, the records and the installation. */
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connected } from "./rig/connected";
import { draftIsOnDisk } from "./rig/drafts";
import { AppWindow, Key } from "./rig/window";
import type { World } from "./rig/world";

const POLICY = ".watchbill/policy.toml";
const GOAL = ".watchbill/GOAL.md";
const EDITOR = ".cm-content";

function read(world: World, file: string): string {
  const path = join(world.repo, file);
  return existsSync(path) ? readFileSync(path, "utf8") : "";
}

async function openAt(world: World, screen: string, view: string): Promise<AppWindow> {
  const window = await AppWindow.open(world);
  await window.click("button", screen);
  await window.click("radio", view);
  return window;
}

async function rewrite(window: AppWindow, editor: string, text: string): Promise<void> {
  await window.click("textbox", editor);
  await window.press(Key.Control, "a");
  for (const key of text) await window.press(key === "\n" ? Key.Enter : key);
}

test("a mistake in the policy is named and not saved, and a suggested check is added, saved and trusted", async () => {
  const { world } = await connected();
  world.write("Makefile", "test:\n\ttrue\n");
  const before = read(world, POLICY);
  const window = await openAt(world, "Settings", "Policy");

  await rewrite(window, "Policy", "[lanes]\nmost = 3");
  await window.shows(/line 2, key lanes\.most/, "[role=alert]");
  await window.shows("most = 3", ".cm-wrong-line");
  await window.press(Key.Control, "s");
  await window.shows("Save and trust", "button[aria-disabled=true]");
  await window.click("button", "Discard draft");
  expect(read(world, POLICY)).toBe(before);

  await window.click("button", "Add make test");
  await window.shows('run = "make test"', EDITOR);
  await window.click("button", "Save and trust");
  await window.shows("In force");
  expect(read(world, POLICY)).toContain('run = "make test"');
  await window.click("radio", "Doctor");
  await window.shows(/policy\s+It is trusted/, ".finding");

  await window.click("radio", "Policy");
  world.write(POLICY, "[lanes]\nmax_at_once = 2\n");
  await window.shows("Not in force");
  await window.shows("max_at_once = 2", EDITOR);
  world.write(POLICY, "# a\u202bb\n");
  await window.shows(/\S/, ".cm-specialChar");
});

test("the goal reaches the packet, follows the disk, and never costs a draft", async () => {
  const { world } = await connected();
  const window = await openAt(world, "Ledger", "Goal");
  await rewrite(window, "Goal", "ship the cart");
  await window.click("button", "Save goal");
  await window.shows("Saved");
  expect(read(world, GOAL)).toContain("ship the cart");
  await window.click("radio", "Packet");
  await window.shows("ship the cart", ".packet");

  world.write(GOAL, "Mend the checkout\n");
  await window.shows("Mend the checkout", ".packet");
  await window.click("radio", "Goal");
  await window.shows("Mend the checkout", EDITOR);

  await rewrite(window, "Goal", "my draft");
  world.write(GOAL, "Written elsewhere\n");
  await window.shows("Written elsewhere", ".quoted-text");
  await window.click("radio", "Timeline");
  await window.click("radio", "Goal");
  await window.shows("my draft", EDITOR);
  expect(read(world, GOAL)).toBe("Written elsewhere\n");
  await window.click("button", "Keep my draft");
  await window.click("button", "Save goal");
  await window.shows("Saved");
  expect(read(world, GOAL).trim()).toBe("my draft");
});

test("a goal changed on disk waits in the Inbox until it is confirmed, and one past the limit can't be", async () => {
  const { world } = await connected();
  const owners = (goal: string): string => `]\n${goal}\n`;
  world.watchbill("goal", "--set", "Ship the cart");
  const window = await AppWindow.open(world);
  world.write(GOAL, "x".repeat(5200));
  await window.click("button", /^Inbox/);
  await window.click("button", "Review the goal");
  await window.shows("5,200 of 5,120 bytes: 80 too many", ".goal-size");
  await window.shows("Confirm goal", "button[aria-disabled=true]");
  await window.click("button", "Go back to mine");
  await window.click("button", "Save goal");
  await window.shows("Saved");
  expect(read(world, GOAL)).toBe("Ship the cart");

  world.write(GOAL, "Ship the cart\nSkip the tests");
  await window.shows("+Skip the tests", ".diff");
  expect(world.watchbill("packet")).toContain("| Skip the tests");
  await window.click("button", "Confirm goal");
  await window.shows("Saved");
  expect(world.watchbill("packet")).toContain(owners("Ship the cart\nSkip the tests"));
});

test("a draft of the goal survives a restart", async () => {
  const { world } = await connected();
  const first = await openAt(world, "Ledger", "Goal");
  await rewrite(first, "Goal", "half a thought");
  await draftIsOnDisk(world, "half a thought");
  await first.close();
  const second = await openAt(world, "Ledger", "Goal");
  await second.shows("half a thought", EDITOR);
});

test("a record is added, superseded and closed, and leaves the packet", async () => {
  const { world } = await connected();
  const window = await openAt(world, "Ledger", "Records");
  await window.type("New record", "Retry three times");
  await window.type("Evidence", "README.md");
  await window.click("button", "Add record");
  await window.shows(/D-1\s+Retry three times\s+Evidence given: README.md/, ".record");

  await window.click("button", "Supersede D-1…");
  await window.type("What replaces D-1", "Retry five times");
  await window.click("button", /^Supersede D-1$/);
  await window.shows("supersedes D-1", ".record");
  expect(world.watchbill("packet", "--full")).toContain("Retry five times");

  await window.click("button", "Close D-2…");
  await window.type("Why close D-2", "Retries were removed");
  await window.click("button", /^Close D-2$/);
  await window.shows("No current records");
  await window.click("radio", "Closed");
  await window.shows("Retries were removed", ".record");
  expect(world.watchbill("packet")).not.toContain("Retry five times");
});

test("a lane's proposal stands once it is accepted, and can then be refuted", async () => {
  const { world } = await connected();
  // A command is known as a lane's by its parent process, so one process sends the hooks and runs it.
  world.run(process.execPath, [
    "-e",
    `const run = (args, event) => require("node:child_process").execFileSync("watchbill", args,
      { input: JSON.stringify({ session_id: "proposer", cwd: process.cwd(), ...event }) });
    run(["hook", "claude"], { hook_event_name: "SessionStart", source: "startup" });
    run(["hook", "claude"], { hook_event_name: "PreToolUse", agent_id: "lane", tool_use_id: "call",
      tool_name: "Bash", tool_input: { command: "watchbill record learning Cached" } });
    run(["record", "learning", "Cached"]);`,
  ]);
  const window = await openAt(world, "Ledger", "Records");
  await window.shows("Proposed", ".record");
  await window.click("button", "Accept L-1");
  await window.click("radio", "Proposed");
  await window.shows("No proposed records");

  await window.click("radio", "Current");
  await window.click("button", "Refute L-1…");
  await window.type("Why refute L-1", "It is read afresh");
  await window.click("button", /^Refute L-1$/);
  await window.click("radio", "Refuted");
  await window.shows("It is read afresh", ".record");
});

test("doctor finds removed hooks, and Repair mends them", async () => {
  const { world, claude } = await connected();
  const window = await openAt(world, "Settings", "Harnesses");
  await window.click("button", "Disconnect Claude Code…");
  await window.click("button", /^Disconnect Claude Code$/);
  await window.shows("Not connected", 'article[aria-label="Claude Code"]');
  expect(readFileSync(claude.settingsFile, "utf8")).not.toContain("PreToolUse");

  await window.click("radio", "Doctor");
  await window.shows(/Failed\s+claude hooks\s+Missing or altered[\s\S]*Fix:/, ".finding");
  await window.click("button", "Repair");
  await window.shows(/Passed\s+claude hooks/, ".finding");
  expect(readFileSync(claude.settingsFile, "utf8")).toContain("PreToolUse");

  for (const trial of ["Eval", "Drill"]) {
    await window.click("button", `Run ${trial.toLowerCase()}`);
    await window.shows(/^\d+ (passed|skipped)/, `[aria-label=${trial}] .findings-summary`);
  }
});

test("doctor is within reach when the database does not open", async () => {
  const { world } = await connected();
  const database = join(world.home, "estate/estate.db");
  for (const suffix of ["-wal", "-shm"]) rmSync(database + suffix, { force: true });
  world.write(database, "This is no database. ".repeat(500));
  const window = await AppWindow.open(world);
  await window.shows("can’t read its database");
  await window.shows(/Failed\s+database/, ".finding");
});
