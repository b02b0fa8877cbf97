import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connected } from "./rig/connected";
import { FakeAgent } from "./rig/fake-agent";
import { until } from "./rig/until";
import { AppWindow } from "./rig/window";
import type { World } from "./rig/world";

const VERDICT = ".task-verdict";
const TITLE = "Round the cart's total to cents";
const CART = "export function total(prices) {\n  return prices.reduce((sum, price) => sum + price, 0);\n}\n";
const ROUNDED = CART.replace(/return (.*);/, "const exact = $1;\n  return Math.round(exact * 100) / 100;");
const ADDS = `import assert from "node:assert";
import test from "node:test";
import { total } from "../src/cart.mjs";

test("adds the prices", () => {
  assert.equal(total([1, 2]), 3);
});
`;
const ROUNDS = `\ntest("rounds to cents", () => {\n  assert.equal(total([0.1, 0.2]), 0.3);\n});\n`;

interface Shown {
  state: string;
  digest: string;
  task: { waiver: string | null; model: { budget: number | null } };
}

interface Delegated {
  world: World;
  worker: FakeAgent;
  checkout: string;
  /** The verifier prints, and then waits for as long as this file is there. */
  hold: string;
  shown: () => Shown;
}

/** T-1, on its way to a worker in a worktree of its own, in a project with one failing test. */
async function delegated(more = "", { hasReceiver = false } = {}): Promise<Delegated> {
  const { world } = await connected();
  world.write("src/cart.mjs", CART);
  world.write("tests/cart.test.mjs", ADDS + ROUNDS);
  world.git("add", ".");
  world.git("commit", "-m", "Add the cart");
  const checkout = join(world.home, "code/shop-totals");
  world.git("worktree", "add", "-b", "totals", checkout);
  const worker = new FakeAgent(world, checkout);
  await worker.hook("SessionStart", { source: "startup" });

  const [file, hold] = [join(world.root, "task.toml"), join(world.root, "hold")];
  world.write(
    join(world.root, "bin/check"),
    `#!/bin/sh\necho Collecting tests\nwhile [ -e ${hold} ]; do sleep 0.1; done\nexec ${process.execPath} --test --test-reporter=spec\n`,
  );
  world.run("chmod", ["+x", join(world.root, "bin/check")]);
  const outcome = "A total never shows a fraction of a cent.";
  world.write(
    file,
    `title = "${TITLE}"\noutcome = "${outcome}"\nscope = ["src/**", "tests/**"]\nverifier = "check"\n${more}`,
  );
  world.watchbill("task", "add", file);
  const delegate = ["task", "delegate", "T-1", "--to", world.session(worker.threadId)?.id ?? ""];
  if (hasReceiver) {
    const receiver = new FakeAgent(world);
    await receiver.hook("SessionStart", { source: "startup" });
    delegate.push("--receiver", world.session(receiver.threadId)?.id ?? "");
  }
  world.watchbill(...delegate);
  return { world, worker, checkout, hold, shown: () => world.json("task", "show", "T-1") };
}

async function openTask(world: World, theme: "light" | "dark"): Promise<AppWindow> {
  const window = await AppWindow.open(world, { theme });
  await window.click("button", "Tasks");
  await window.click("button", /Round the cart/);
  return window;
}

/** Returns what the worker was told with its prompt. */
async function claim({ worker, shown }: Delegated): Promise<string | undefined> {
  const reply = await worker.hook("UserPromptSubmit", { prompt: "Carry on." });
  await worker.watchbill("task", "claim", "T-1", "--digest", shown().digest);
  return reply.hookSpecificOutput?.additionalContext;
}

async function report({ worker }: Delegated, result: string, summary: string): Promise<void> {
  worker.used(18_000);
  await worker.watchbill("task", "report", "T-1", "--result", result, "--summary", summary);
  await worker.stop();
}

test("a deleted test is caught, sent back with a comment, audited afresh and integrated", async () => {
  const task = await delegated('acceptance = ["A receipt shows two decimals"]');
  const { world, checkout } = task;
  await claim(task);
  world.write(join(checkout, "tests/cart.test.mjs"), ADDS);
  await report(task, "FINISHED", "Totals are rounded now, and all the tests pass.");

  const first = await openTask(world, "light");
  await first.shows("This needs your decision", VERDICT);
  await first.shows("0.30000000000000004", ".checklist .command-output");
  await first.shows("rounds to cents", ".checklist .changed-file");
  await first.screenshot("task-caught-light");
  await first.click("button", "Comment on old line 9");
  await first.type("Comment on tests/cart.test.mjs", "Put this back, and make it pass.");
  await first.resize(1024, 640);
  await first.screenshot("task-comment-small");
  // Closing is a kill, and WebKit writes its storage a moment late, in UTF-16.
  const stored = [..."it pass."].join("\\x00");
  await until("the draft to reach the disk", () => world.run("grep", ["-rlaP", stored, world.home]));
  await first.close();

  const window = await openTask(world, "dark");
  await window.click("button", /^Request correction$/);
  await window.shows("Put this back, and make it pass.", "[role=dialog]");
  await window.screenshot("task-correction-dark");
  await window.click("button", /^Send correction$/);
  await window.shows("next prompt", VERDICT);
  expect(await claim(task)).toMatch(
    /\| tests\/cart.test.mjs:9 \(removed\)\n.*\nWATCHBILL OWNER .*\nPut this back, and make it pass\.\n/,
  );
  await window.shows("The worker is on it", VERDICT);
  await window.screenshot("task-working-dark");

  world.write(join(checkout, "tests/cart.test.mjs"), ADDS + ROUNDS);
  world.write(join(checkout, "src/cart.mjs"), ROUNDED);
  await report(task, "FINISHED", "The test is back, and the total is rounded to cents.");
  await window.shows("The report holds up", VERDICT);
  await window.shows(/A receipt shows two decimals\s+Not proved/, ".checklist");
  await window.screenshot("task-eligible-dark");
  await window.resize(1024, 640);
  await window.screenshot("task-eligible-dark-small");
  await window.click("tab", "Attempts");
  await window.click("button", "Attempt 1");
  await window.shows("Totals are rounded now");
  await window.screenshot("task-attempts-dark-small");
  await window.click("tab", "Changes");
  await window.shows("Math.round", ".changed-file");
  await window.screenshot("task-changes-dark-small");
  await window.click("tab", "Overview");

  const box = (act: string): Promise<{ left: number; right: number }> =>
    window.evaluate(
      "return document.querySelector(arguments[0]).getBoundingClientRect().toJSON()",
      `button[aria-label=${act}]`,
    );
  const accept = await box("Accept");
  await window.click("button", /^Accept$/);
  await window.shows("Integrate", ".task-decisions button");
  expect((await box("Integrate")).left, "a double click on Accept would integrate").toBeGreaterThan(
    accept.right,
  );
  world.write("src/cart.mjs", "// The owner's own edit\n");
  await window.click("button", /^Integrate$/);
  await window.shows("uncommitted changes to src/cart.mjs", VERDICT);
  await window.screenshot("task-in-the-way-dark-small");
  world.git("restore", "src/cart.mjs");
  await window.click("button", /^Integrate$/);
  await window.shows("Integrated into main", VERDICT);
  expect(world.git("show", "main:src/cart.mjs")).toBe(ROUNDED.trim());
}, 240_000);

test("the verifier is watched and cancelled, and failing work is accepted only with a waiver", async () => {
  const task = await delegated();
  const { world, checkout, hold, shown } = task;
  const window = await openTask(world, "light");
  await claim(task);
  world.write(join(checkout, "src/cart.mjs"), CART.replace("0);", "0.0);"));
  world.write(hold, "");
  await report(task, "FINISHED", "Done.");

  await window.shows("Collecting tests", ".command-output");
  await window.screenshot("task-auditing-light");
  await window.click("button", "Cancel audit");
  await window.shows("The audit was cut short", VERDICT);
  rmSync(hold);
  await window.click("button", "Audit again");
  await window.shows("The work needs a correction", VERDICT);
  await window.shows("0.30000000000000004", ".command-output");
  await window.screenshot("task-failed-light");

  await window.click("button", /^Accept$/);
  await window.type("Why you accept", "The rounding follows in its own task.");
  await window.screenshot("task-waiver-light");
  await window.click("button", "Accept with waiver");
  await window.shows("Accepted with a waiver", VERDICT);
  expect(shown().task.waiver).toBe("The rounding follows in its own task.");
  await window.click("button", /^Integrate$/);
  await window.shows("It was not integrated", VERDICT);
  await window.shows("The verifier, on the merged result");
  expect(world.git("show", "main:src/cart.mjs")).toBe(CART.trim());
}, 240_000);

test("a worker's question is answered, its work reviewed, and a later edit makes the audit stale", async () => {
  const task = await delegated("review = true\nmodel.budget = 100_000");
  const { world, checkout, shown } = task;
  const window = await openTask(world, "light");
  await claim(task);
  await report(task, "OWNER_DECISION_REQUIRED", "Should half a cent round up, or to even?");
  await window.shows("The worker has a question for you", VERDICT);
  await window.screenshot("task-blocked-light");

  await window.click("button", "Raise model");
  await window.type("Budget", "500,000");
  await window.click("button", /^Raise$/);
  await expect.poll(() => shown().task.model.budget).toBe(500_000);
  await window.click("button", "Retry");
  await window.type("Note to the worker", "Round it up.");
  await window.screenshot("task-retry-light");
  await window.click("button", "Start attempt 2");
  await window.shows("next prompt", VERDICT);
  await window.screenshot("task-waiting-light");
  expect(await claim(task)).toContain("Round it up.");

  world.write(join(checkout, "src/cart.mjs"), ROUNDED);
  await report(task, "FINISHED", "Half a cent rounds up.");
  await window.shows("Does it pass yours?", VERDICT);
  await window.shows("Math.round", ".checklist .changed-file");
  await window.screenshot("task-review-light");
  await window.click("button", /^Pass review$/);
  await window.shows("The report holds up", VERDICT);

  world.write(join(checkout, "src/later.mjs"), "export {};\n");
  await window.click("button", /^Accept$/);
  await window.shows("This audit is out of date", VERDICT);
  await window.screenshot("task-stale-light");
  await window.click("button", "All tasks");
  await window.shows("Audit is stale", ".task-rows");
  expect(await window.text("main")).not.toMatch(/accept/i);
  await window.click("button", "Open the task");
  await window.click("button", "Stop…");
  await window.click("button", "Stop T-1");
  await window.shows("Stopped", VERDICT);
  expect([shown().state, existsSync(join(checkout, "src/later.mjs"))]).toEqual(["STOPPED", true]);
}, 240_000);

test("a stale audit falls to the owner, and the sidebar counts it as the list does", async () => {
  const task = await delegated("", { hasReceiver: true });
  await claim(task);
  task.world.write(join(task.checkout, "src/cart.mjs"), `// Not rounded yet.\n${CART}`);
  await report(task, "FINISHED", "Totals are rounded now.");
  const window = await AppWindow.open(task.world);
  await window.click("button", "Tasks");
  await window.shows("Request a correction of T-1", ".next-action");
  expect(await window.text(".sidebar nav")).not.toMatch(/Inbox\s+1/);

  await window.click("button", "Settings");
  task.world.write(join(task.checkout, "src/later.mjs"), "export {};\n");
  await window.click("button", "Tasks");
  await window.shows("Audit is stale", ".task-rows");
  await window.click("button", "Settings");
  await window.shows("Standing grants");
  await window.shows(/Inbox\s+1/, ".sidebar nav");
});

test("a dead worker's lease is settled, and its task is made ready for another", async () => {
  const task = await delegated();
  const window = await openTask(task.world, "dark");
  await claim(task);
  task.world.write(join(task.checkout, "src/cart.mjs"), ROUNDED);
  await task.worker.kill();
  await window.shows("The worker closed without a report", VERDICT);
  await window.screenshot("task-dead-dark");

  await window.click("button", "Settle the lease");
  await window.click("button", "Retry");
  await window.click("checkbox", "Let me choose the worker");
  await window.click("button", "Start attempt 2");
  await window.shows("Ready for a worker", VERDICT);
  await window.screenshot("task-ready-dark");
  expect(task.shown().state).toBe("READY");
}, 240_000);
