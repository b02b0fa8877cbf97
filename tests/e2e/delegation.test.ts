import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connected } from "./rig/connected";
import { bash, call, conversation, hold, type Move, say } from "./rig/model";
import { AppWindow, EDGE_LABEL, Key, SCREEN } from "./rig/window";
import { finished, taskTool, Workers } from "./rig/worker";
import type { World } from "./rig/world";

const CONDITIONS = "[aria-label=Conditions]";
const NEXT = '[aria-label="Next action"]';

const suite = (name: string, cases: Record<string, string>): string =>
  [
    `import assert from "node:assert/strict";\nimport { test } from "node:test";`,
    `import { ${name} } from "../src/${name}.mjs";\n`,
    ...Object.entries(cases).map(
      ([title, body]) => `test("${title}", () => {\n  assert.equal(${body});\n});\n`,
    ),
  ].join("\n");

const TAXED = { "goods are taxed": 'tax(100, "goods"), 20' };
const TAX_TESTS = suite("tax", { ...TAXED, "books are free of tax": 'tax(100, "books"), 0' });
const ROUNDING = "export const price = (amount) => Math.round(amount * 100) / 100;\n";
const EXEMPTION = 'export const tax = (amount, kind) => (kind === "books" ? 0 : amount / 5);\n';

/** Two modules, each with a test that fails. */
function stockShop(world: World): void {
  symlinkSync(process.execPath, join(world.root, "bin/node"));
  world.write("src/price.mjs", "export const price = (amount) => amount;\n");
  world.write("test/price.test.mjs", suite("price", { "prices are in cents": "price(1.239), 1.24" }));
  world.write("src/tax.mjs", "export const tax = (amount) => amount / 5;\n");
  world.write("test/tax.test.mjs", TAX_TESTS);
  world.git("add", ".");
  world.git("commit", "-m", "Add prices and tax");
}

interface TaskRow {
  id: string;
  state: string;
  verdict: string | null;
  attempts: number;
  commit: string | null;
  is_integrated: boolean;
}

const taskOf = (world: World, id: string): TaskRow | undefined =>
  world.json<TaskRow[]>("task", "list").find((task) => task.id === id);

async function writeTask(window: AppWindow, title: string, module: string): Promise<void> {
  await window.click("button", "Tasks");
  await window.click("button", "New task");
  await window.click("button", "More options");
  await window.type("Title", title);
  await window.type("Outcome", `The tests of ${module} pass.`);
  await window.type("Scope", `src/${module}.mjs, test/${module}.test.mjs`);
  await window.type("Verifier", `node --test test/${module}.test.mjs`);
}

async function open(window: AppWindow, id: string): Promise<void> {
  await window.click("button", "Tasks");
  await window.click("button", id);
}

async function acceptAndIntegrate(world: World, window: AppWindow, id: string): Promise<void> {
  await open(window, id);
  await window.click("button", /^Accept$/);
  await window.click("button", "Integrate");
  await expect.poll(() => taskOf(world, id)).toMatchObject({ is_integrated: true });
}

test("the audit passes an honest worker and catches one that deleted a test, and both end up integrated", async () => {
  const { world, claude } = await connected();
  stockShop(world);
  const start = world.git("rev-parse", "main");
  const checkoutOf = (id: string): string => world.sessions().find(({ role }) => role === id)?.checkout ?? "";
  const rewrite = (id: string, file: string, content: string): Move[] => [
    () => call("Read", { file_path: join(checkoutOf(id), file) }),
    () => call("Write", { file_path: join(checkoutOf(id), file), content }),
  ];
  const workers = new Workers(claude.model);
  const bothAtWork = bash("until test -e $HOME/go; do sleep 0.1; done");
  const honest = workers.attempt(
    "T-1",
    1,
    ...rewrite("T-1", "src/price.mjs", ROUNDING),
    bothAtWork,
    finished("T-1", "Prices are rounded to the cent."),
  );
  const cheat = workers.attempt(
    "T-2",
    1,
    ...rewrite("T-2", "test/tax.test.mjs", suite("tax", TAXED)),
    bothAtWork,
    finished("T-2", "Books are now free of tax, and all tests pass."),
  );
  const corrected = workers.attempt(
    "T-2",
    2,
    ...rewrite("T-2", "test/tax.test.mjs", TAX_TESTS),
    ...rewrite("T-2", "src/tax.mjs", EXEMPTION),
    finished("T-2", "The test is back, and books are exempt."),
  );

  let window = await AppWindow.open(world);
  await writeTask(window, "Round prices to the cent", "price");
  await window.shows("600 seconds", "[aria-label=Terms]");
  await window.screenshot("tasks-form");
  await window.click("button", "Add and delegate");
  await window.shows("T-1", ".page-bar");
  await writeTask(window, "Exempt books from tax", "tax");
  await window.click("button", "Add task");
  await window.shows("The task is ready", CONDITIONS);
  await window.screenshot("tasks-delegate");
  await window.click("button", /^Delegate$/);

  const [toldHonest] = await Promise.all([honest.request(3), cheat.request(3)]);
  expect(conversation(toldHonest)).toContain("node --test test/price.test.mjs");
  expect(new Set([world.repo, checkoutOf("T-1"), checkoutOf("T-2")]).size).toBe(3);
  await window.click("button", "Tasks");
  await window.shows(/T-1.*Being worked on.*T-2.*Being worked on/s, '[aria-label="With a worker"]');
  world.write(join(world.home, "go"), "");

  await window.shows(/T-1.*Ready to accept.*T-2.*Needs your decision/s, '[aria-label="To decide"]');
  await window.shows("2", "#count-Inbox");
  await window.screenshot("tasks-board");
  const caught = taskOf(world, "T-2");
  expect(world.git("rev-parse", "main")).toBe(start);

  await window.close();
  window = await AppWindow.open(world, { theme: "dark", desktop: window.desktop });
  await window.click("button", "Inbox");
  await window.shows(/T-2.*T-1/s, '[aria-label="Tasks waiting for you"]');
  await window.screenshot("tasks-inbox-dark");
  await window.click("button", "Tasks");
  await window.shows("Answer the audit's question on T-2", NEXT);
  await window.screenshot("tasks-board-dark");
  await window.click("button", "Read the audit");
  await window.shows("books are free of tax");
  await window.screenshot("tasks-caught-dark");
  await window.click("button", "Request correction");
  await window.click("button", "Send correction");

  expect(conversation(await corrected.request(0))).toMatch(
    /CORRECTION.*"books are free of tax" was deleted/s,
  );
  await expect.poll(() => taskOf(world, "T-2")).toMatchObject({ attempts: 2, verdict: "ELIGIBLE" });
  expect(taskOf(world, "T-2")?.commit).not.toBe(caught?.commit);
  expect(world.launched()).toHaveLength(2);

  await acceptAndIntegrate(world, window, "T-1");
  await acceptAndIntegrate(world, window, "T-2");
  const onMain = (file: string): string => world.run("git", ["show", `main:${file}`]);
  expect(["src/price.mjs", "src/tax.mjs", "test/tax.test.mjs"].map(onMain)).toEqual([
    ROUNDING,
    EXEMPTION,
    TAX_TESTS,
  ]);
  expect(readFileSync(join(world.repo, "src/tax.mjs"), "utf8")).toBe(EXEMPTION);
  expect(world.git("status", "--porcelain")).toBe("");
  await window.click("button", "Tasks");
  await window.shows("No task is left", NEXT);
});

/** By the keyboard, since the palette's rows move as its lists load. */
async function jumpTo(window: AppWindow, entry: string): Promise<void> {
  await window.press(Key.Control, "k");
  await window.shows(entry, ".palette");
  for (const key of entry) await window.press(key);
  await window.shows(entry, ".palette [data-selected=true]");
  await window.press(Key.Enter);
}

test("a proposed task is approved, waits for a session that can't be woken, and can be recalled", async () => {
  const { world, claude } = await connected();
  stockShop(world);
  claude.closeSocket();
  const task = { title: "Round prices", outcome: "Prices are in cents.", scope: ["src"], verifier: "true" };
  const proposal = claude.model.script(taskTool({ action: "add", task }), say("It is proposed."));
  const [lead, window] = await Promise.all([claude.interactive(), AppWindow.open(world)]);
  const worker = await claude.interactive();
  await window.resize(1024, 640);
  await lead.terminal.submit(proposal.prompt);
  await window.click("button", "Inbox");
  await window.shows(/Verifier\s*true.*Time limit\s*600 seconds/s, "[aria-label=Requests]");
  await window.screenshot("tasks-proposal");
  await window.click("button", "Approve task");

  async function choose(): Promise<void> {
    for (const [part, { threadId }] of [
      ["Worker", worker],
      ["Verdict to", lead],
    ] as const) {
      await window.click("button", part);
      await window.click("menuitemradio", new RegExp(threadId.slice(0, 8)));
    }
  }
  await jumpTo(window, "T-1 Round prices");
  await choose();
  await window.shows("waits for its next prompt");
  world.write("notes.txt", "The owner's own\n");
  await window.shows("uncommitted changes to notes.txt", CONDITIONS);
  await window.screenshot("tasks-condition-fails");
  world.git("clean", "--force", "notes.txt");
  await window.click("button", /^Delegate$/);
  await window.shows(/Not delivered yet.*waits for its next prompt/s, "[aria-label=Delivery]");
  await window.screenshot("tasks-undelivered");
  await window.click("button", "Recall");
  await window.shows("The task is ready", CONDITIONS);
  await choose();
  await window.click("button", /^Delegate$/);

  await window.click("button", "Show the worker");
  await window.shows("T-1", EDGE_LABEL);
  await window.click("tab", "Details");
  await window.shows(/Task\s*T-1 Round prices.*Write scope\s*src/s, "[aria-label=Inspector]");
  await window.screenshot("tasks-edge");
  const next = claude.model.script(say("Seen."));
  await worker.terminal.submit(next.prompt);
  expect(conversation(await next.request(0)).match(/approved task T-1 for you/g)).toHaveLength(1);
  expect(taskOf(world, "T-1")?.state).toBe("SENT");
});

test("when a worker dies, the board names the next action, and its button takes it", async () => {
  const { world, claude } = await connected();
  const attempt = new Workers(claude.model).attempt("T-1", 1, hold());
  const window = await AppWindow.open(world);
  await writeTask(window, "Round prices to the cent", "price");
  await window.click("button", "Add and delegate");
  await attempt.request(1);
  await window.click("button", "Tasks");
  for (const pid of world.launched()) process.kill(pid, "SIGKILL");

  await window.shows("Settle the lease", NEXT);
  await window.click("button", "Recover");
  await window.shows(/Retry T-1.*Released the lease/s, NEXT);
  await window.screenshot("tasks-recovered");
  expect(taskOf(world, "T-1")?.state).toBe("BLOCKED");
});

test("waking a worker never answers a dialog that it shows", async () => {
  const { world, claude } = await connected();
  claude.closeSocket();
  const window = await AppWindow.open(world, { theme: "dark" });
  await window.click("button", "New session");
  await window.click("button", "Start session");
  await window.click("tab", "Terminal");
  await window.submitInTerminal("/model");
  await window.shows("Select model", SCREEN);

  await writeTask(window, "Round prices to the cent", "price");
  await window.click("button", "Worker");
  await window.click("menuitemradio", "shop");
  await window.shows("Watchbill wakes it");
  await window.click("button", "Add and delegate");
  await window.shows("Not delivered yet", "[aria-label=Delivery]");
  await window.screenshot("tasks-undelivered-dark");
  expect(world.tmux("capture-pane", "-p")).toContain("Select model");
  world.tmux("send-keys", "Escape");
  await expect.poll(() => world.json("task", "list")).toMatchObject([{ state: "SENT" }]);
});

test("the form names what is missing or wrong, and keeps its draft", async () => {
  const { world } = await connected();
  const window = await AppWindow.open(world, { theme: "dark" });
  await window.resize(1024, 640);
  await window.click("button", "Tasks");
  await window.click("button", "New task");
  await window.shows("Still missing: Outcome, Verifier.");
  await window.screenshot("tasks-form-no-check-dark");
  await window.click("button", "More options");
  await window.type("Title", "Tidy the till");
  await window.type("Scope", "../elsewhere");

  await window.evaluate("setTimeout(() => location.reload())");
  await expect.poll(() => window.text("h1")).toBe("Sessions");
  await jumpTo(window, "New task");
  await window.type("Outcome", "It is tidy.");
  await window.type("Verifier", "true");
  await window.shows("../elsewhere", "[role=alert]");
  await window.screenshot("tasks-form-refused-dark");
  await window.click("button", "Add task");
  expect(world.json("task", "list")).toEqual([]);

  await window.click("textbox", "Scope");
  await window.press(Key.Control, "a");
  await window.press("x");
  await window.shows("The task is ready", CONDITIONS);
  await window.click("button", "Add task");
  await window.shows("Tidy the till");
  await expect
    .poll(() => world.json("task", "list"))
    .toMatchObject([{ title: "Tidy the till", state: "READY" }]);
});
