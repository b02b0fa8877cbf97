/** What is particular to the real Copilot CLI. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ownTool } from "./rig/codex";
import { copilotDriver } from "./rig/copilot";
import { hold, mcp, run, type Step, say, shell } from "./rig/driver";
import { FORCE_PUSH, rewriteHistory } from "./rig/force-push";
import { submitThrough } from "./rig/terminal";
import { until } from "./rig/until";
import { AppWindow } from "./rig/window";
import { newWorld, type World } from "./rig/world";

const BELL = "Watchbill has something for you.";

const runLane = (prompt: string): Step =>
  ownTool("task", { name: "counter", description: "Count the tills", agent_type: "general-purpose", prompt });

/** What it sums up itself as a session ends. */
function ownCount(world: World, thread = ""): number {
  const record = readFileSync(join(world.home, ".copilot/session-state", thread, "events.jsonl"), "utf8");
  const last = record.split("\n").findLast((line) => line.includes('"session.shutdown"')) ?? "";
  const models: Array<{ usage: { inputTokens: number; outputTokens: number } }> = Object.values(
    JSON.parse(last).data.modelMetrics,
  );
  return models.reduce((sum, { usage }) => sum + usage.inputTokens + usage.outputTokens, 0);
}

test("lanes within lanes are gated and counted as it counts them, and an import finds the same", async () => {
  const world = newWorld();
  const { scripts, headless } = await copilotDriver(world);
  const past = scripts.add(runLane(scripts.on("Count once.", say("One.", { input: 90, output: 10 })).prompt));
  await headless(past.prompt).finished;
  world.watchbill("init", "--harness", "copilot");
  expect(world.json("import")).toMatchObject({ sessions: 1, tokens: past.tokens + 100, skipped: 0 });

  const { pushed } = rewriteHistory(world);
  const inner = scripts.add(shell(FORCE_PUSH), mcp("log", { text: "From the lane" }), say("Two tills."));
  const outer = scripts.add(runLane(inner.prompt), say("It says two."));
  const turn = scripts.add(runLane(outer.prompt), say("Two, then."));
  await headless(turn.prompt).finished;
  expect(await inner.result(0)).toContain("queued in their Inbox");
  expect(world.remoteHead()).toBe(pushed);
  expect(world.ledger()).toContainEqual(
    expect.objectContaining({ text: "From the lane", author: "a lane of shop | MAIN" }),
  );
  const lanes = world
    .json<Array<{ result: string }>>("lanes")
    .sort((a, b) => a.result.localeCompare(b.result));
  expect(lanes).toMatchObject([
    { spawn: { brief: outer.prompt }, result: "It says two.", tokens: { value: outer.tokens } },
    { spawn: { brief: inner.prompt }, result: "Two tills.", tokens: { value: inner.tokens } },
  ]);
  const counts = world.sessions().map(({ thread_id }) => ownCount(world, thread_id));
  expect(counts).toEqual([past.tokens + 100, turn.tokens + outer.tokens + inner.tokens]);
  expect(world.sessions()).toMatchObject(counts.map((value) => ({ vitals: { tokens: { value } } })));
  expect(world.json("spend")).toMatchObject({ unknown: [] });
});

test("no time-out, start-up file or Claude Code's hook lets a command by, or counts it twice", async () => {
  const world = newWorld();
  const { scripts, headless } = await copilotDriver(world);
  world.watchbill("init", "--harness", "copilot", "--harness", "claude");
  const { pushed } = rewriteHistory(world);
  world.env.BASH_ENV = join(world.home, "greeting");
  world.write(world.env.BASH_ENV, "echo Good morning\n");
  const file = join(world.home, ".copilot/hooks/watchbill.json");
  const installed = readFileSync(file, "utf8");
  world.write(file, installed.replace('"timeout": 3600', '"timeout": 3600, "timeoutSec": 8'));
  await AppWindow.open(world);

  const turn = scripts.add(shell(FORCE_PUSH));
  await headless(turn.prompt).finished;
  expect(await turn.result(0)).toContain("Denied by preToolUse hook: Watchbill:");
  expect(world.remoteHead()).toBe(pushed);
  expect(world.approvals()).toMatchObject([{ state: "UNANSWERED" }]);

  delete world.env.BASH_ENV;
  world.write(".claude/settings.json", readFileSync(join(world.home, ".claude/settings.json"), "utf8"));
  const both = scripts.add(shell("echo Open > till.txt"));
  await headless(both.prompt).finished;
  expect(world.sessions()).toMatchObject([{}, { harness: "copilot", touched: ["till.txt"] }]);
  expect((await both.request(0)).text.match(/WATCHBILL PACKET END/g)).toHaveLength(1);

  world.write(file, installed.replaceAll(/\S*\/watchbill /g, "/gone/watchbill "));
  await headless(scripts.add(shell("touch unwatched")).prompt).finished;
  expect(existsSync(join(world.repo, "unwatched"))).toBe(true);
  expect(world.sessions()).toHaveLength(2);
});

test("a stop at its usage limit is found, and a patch takes the lease as an edit does", async () => {
  const world = newWorld();
  const { scripts } = await copilotDriver(world);
  world.watchbill("init", "--harness", "copilot");
  const patch = (path: string): Step =>
    ownTool("apply_patch", { input: `*** Begin Patch\n*** Add File: ${path}\n+{}\n*** End Patch\n` });
  const limit: Step = { limit: { message: "Too many requests" }, headers: { "retry-after": "0" } };
  const turn = scripts.add(patch("till.txt"), patch(".github/hooks/mine.json"), ...Array(20).fill(limit));
  await run(world, "copilot", ["--allow-all", "--model=gpt-6.1-sol", "-p", turn.prompt]).finished;
  expect(await turn.result(1)).toContain("can turn Watchbill's hooks off");
  expect(world.sessions()).toMatchObject([
    { touched: ["till.txt"], model: "gpt-6.1-sol", quota: { stop: { resets_at: null } } },
  ]);
});

test("its own prompt, a question, a plan, an interruption, a compaction, /clear and resuming are all followed", async () => {
  const world = newWorld();
  const { scripts, inputBox } = await copilotDriver(world);
  world.watchbill("init", "--harness", "copilot");
  const newest = () => world.sessions().at(-1);
  const idle = () => expect.poll(newest).toMatchObject({ status: "IDLE" });
  const screen = (): string => world.tmux("capture-pane", "-p");
  const submit = async (line: string): Promise<void> => {
    await until("its prompt", () => inputBox.test(screen()));
    await submitThrough((...args) => world.tmux(...args), line);
  };
  const card = (act: string) =>
    until(`a ${act}`, () =>
      world.approvals().find((it) => it.state === "WAITING" && "act" in it && it.act === act),
    );
  const form = { properties: { till: { type: "string", enum: ["Front", "Back"] } } };
  const first = scripts.add(
    shell("touch made"),
    ownTool("ask_user", { message: "Which till?", requestedSchema: form }),
    hold,
  );
  const window = await AppWindow.open(world);
  await window.click("button", "New session");
  await window.type("Prompt", first.prompt);
  await window.click("button", "Start session");
  await expect
    .poll(newest, { timeout: 90_000 })
    .toMatchObject({ status: "BLOCKED", action: "Asks in its terminal: touch made" });
  await until("the yes to be taken", () => {
    if (screen().includes("Do you want to run")) world.tmux("send-keys", "Enter");
    return first.heard.length > 1;
  });
  const question = await card("question");
  expect(question).toMatchObject({ questions: [{ text: "Which till?", options: [{ label: "Front" }, {}] }] });
  await window.call("answer_prompt", { id: question.id, digest: question.digest, answers: ["Upstairs"] });
  expect(await first.result(1)).toContain("Upstairs");
  await window.call("interrupt", { id: newest()?.id });
  await idle();

  const woken = scripts.on(BELL, say("Listening."));
  world.watchbill("reply", newest()?.id ?? "", "Use Vec<String> & no more");
  expect((await woken.request(0)).text).toContain("Use Vec<String> & no more");
  await idle();

  // What it recommends becomes the first choice, and Autopilot the second.
  const summary = "Mend the till";
  const planning = scripts.add(ownTool("exit_plan_mode", { summary, recommendedAction: "interactive" }));
  await submit(`/plan ${planning.prompt}`);
  const plan = await card("plan");
  await window.call("decide", { id: plan.id, digest: plan.digest, decision: { approve: true, words: null } });
  expect(await planning.result(0)).toMatch(/Plan approved.*interactive mode/s);
  await idle();

  await submit("/compact");
  await expect.poll(newest).toMatchObject({ vitals: { compactions: 1 } });
  const after = scripts.add(say("Shorter now."));
  await submit(after.prompt);
  expect((await after.request(0)).text).toMatch(new RegExp(`${after.prompt}.*WATCHBILL PACKET END`, "s"));
  await idle();
  const said = () =>
    world.json<Array<{ text: string }>>("conversation", newest()?.id ?? "").map(({ text }) => text);
  const marks = [
    "You answered: Upstairs",
    "Interrupted.",
    "Use Vec<String> & no more",
    "You approved the plan.",
  ];
  // Its transcript is written a moment after its hooks have run.
  await expect.poll(said).toEqual(expect.arrayContaining([first.prompt, ...marks, "Shorter now."]));
  expect(said().join("\n")).not.toMatch(/PACKET|can't show/);

  await submit("/clear");
  await expect.poll(newest).toMatchObject({ ending: "cleared" });
  const fresh = scripts.add(say("Starting over."));
  await submit(fresh.prompt);
  expect((await fresh.request(0)).text).toContain("the previous MAIN was cleared");
  await idle();
  expect(newest()).toMatchObject({ role: "MAIN", terminal: expect.any(String) });

  await submit("/exit");
  await expect.poll(newest).toMatchObject({ ending: "ended" });
  await expect.poll(() => world.launched()).toEqual([]);
  await window.call("resume", { id: newest()?.id });
  await until("the resumed conversation", () => screen().includes("Starting over."));
  const back = scripts.add(say("Back again."));
  await submit(back.prompt);
  expect((await back.request(0)).text).toContain("Starting over.");
  expect(world.sessions()).toMatchObject([{}, { ending: null, terminal: expect.any(String) }]);
  const spent = [first, woken, planning, after, fresh, back].reduce((sum, { tokens }) => sum + tokens, 0);
  await expect.poll(() => world.json("spend")).toMatchObject({ total: { total: spent }, unknown: [] });
});
