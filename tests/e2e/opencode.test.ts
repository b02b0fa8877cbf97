/** What is particular to the real OpenCode in a terminal. */
import { copyFileSync, existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hold, mcp, run, say, shell } from "./rig/driver";
import { FORCE_PUSH, rewriteHistory } from "./rig/force-push";
import { opencodeDriver } from "./rig/opencode";
import { Terminal } from "./rig/terminal";
import { until } from "./rig/until";
import { AppWindow } from "./rig/window";
import { newWorld, programs } from "./rig/world";

const CHECK = `[[checks]]\nname = "unit tests"\nrun = "! grep -sn todo pay.txt"\npaths = ["pay.txt"]\n`;
const QUESTION = { question: "Which till?", header: "Till", options: [{ label: "Front", description: "" }] };

const own = (tool: string, input: object) => mcp(`own/${tool}`, input);
const packets = (text: string): number => text.split("WATCHBILL PACKET END").length - 1;

test("OpenCode's prompts, a question, a subagent, Esc, a compaction, a limit, /new and resuming are followed", async () => {
  const world = newWorld();
  const { scripts, inputBox } = await opencodeDriver(world, { permission: { bash: { "touch *": "ask" } } });
  world.write(".watchbill/policy.toml", CHECK);
  world.watchbill("init", "--harness", "opencode", "--trust-policy");
  const { pushed } = rewriteHistory(world);
  const newest = () => world.sessions().at(-1);
  const rests = () => expect.poll(newest).toMatchObject({ status: "IDLE" });
  const openCard = () => world.approvals().find(({ state }) => state === "WAITING");
  const card = (about: string) =>
    until(`a card for ${about}`, () => (openCard()?.summary.includes(about) ? openCard() : undefined));
  const window = await AppWindow.open(world);
  const decide = async (about: string, approve: boolean, words: string | null): Promise<void> => {
    const { id, digest } = await card(about);
    await window.call("decide", { id, digest, decision: { approve, words } });
  };

  const lane = scripts.add(shell("echo 'todo: retry' > pay.txt"), say("I left a note."));
  const first = scripts.add(
    shell("touch approved"),
    shell("touch denied"),
    shell("touch typed"),
    own("question", { questions: [QUESTION] }),
    own("task", { description: "Look", prompt: lane.prompt, subagent_type: "general" }),
    say("All done."),
    shell("echo retry > pay.txt"),
    say("Mended."),
  );
  const terminal = await Terminal.open(world, ["opencode", `--prompt=${first.prompt}`], {});
  const interrupt = async (): Promise<void> => {
    terminal.press("Escape");
    await terminal.shows("again to interrupt");
    terminal.press("Escape");
    await rests();
  };
  expect(packets((await first.request(0)).text)).toBe(1);
  await decide("touch approved", true, null);
  await decide("touch denied", false, "Leave that alone");
  expect(await first.result(1)).toContain("Leave that alone");
  await card("touch typed");
  await terminal.accept("Permission required");
  const { id, digest } = await card("Which till?");
  await window.call("answer_prompt", { id, digest, answers: ["The one upstairs"] });
  expect(await first.result(3)).toContain("The one upstairs");
  const made = ["approved", "denied", "typed"].map((file) => existsSync(join(world.repo, file)));
  expect(made).toEqual([true, false, true]);
  expect((await first.request(6)).text).toMatch(/while a check fails.*1:todo: retry/s);
  await expect.poll(newest).toMatchObject({ status: "IDLE", gate: { state: "GREEN" }, release: "VERIFIED" });
  expect(world.json("lanes")).toMatchObject([
    { spawn: { description: "Look" }, result: "I left a note.", tokens: { value: lane.tokens } },
  ]);

  // OpenCode would run a call whose hook returns after Esc.
  const push = scripts.add(shell(FORCE_PUSH));
  await terminal.submit(push.prompt);
  await card("git push");
  await interrupt();
  await expect.poll(openCard).toBeUndefined();

  // A reply wakes it, and leaves what is half typed.
  terminal.press("x");
  const long = scripts.on(
    "Watchbill has something for you.",
    say("A long story.", { input: 195_000, output: 40 }),
  );
  const goingOn = scripts.on("Continue if you have next steps", hold);
  world.watchbill("reply", newest()?.id ?? "", "Tell me more");
  expect((await long.request(0)).text).toContain("Tell me more");
  await terminal.shows(/┃ +x\s/);
  terminal.press("BSpace");
  const compacted = await goingOn.request(0);
  expect(compacted.text).toContain("The story so far.");
  expect(compacted.prompts.slice(-2).map(packets)).toEqual([1, 0]);
  await interrupt();
  expect(newest()).toMatchObject({ vitals: { compactions: 1, compacts_at: 192_000 } });
  expect(world.remoteHead()).toBe(pushed);

  await terminal.submit("/new");
  await terminal.shows("Ask anything");
  const refusal = { limit: { message: "Slow down" }, headers: { "retry-after-ms": "1" } };
  const fresh = scripts.add(...Array(10).fill(refusal));
  await terminal.shows(inputBox);
  await terminal.submit(fresh.prompt);
  expect((await fresh.request(0)).text).toContain("the previous MAIN was cleared");
  await expect
    .poll(newest)
    .toMatchObject({ role: "MAIN", status: "IDLE", quota: { stop: { resets_at: null } } });
  await terminal.close();
  await expect.poll(newest).toMatchObject({ status: "CLOSED" });

  // With this model it edits by patches.
  const patchText = "*** Begin Patch\n*** Add File: till.txt\n+Open\n*** End Patch";
  const back = scripts.add(own("apply_patch", { patchText }), say("Back again."));
  const { id: session = "", thread_id = "" } = world.sessions()[0] ?? {};
  const options = [`--session=${thread_id}`, "--model=scripted/gpt-6.2-sol"];
  await run(world, "opencode", ["run", ...options, back.prompt]).finished;
  expect(packets((await back.request(0)).prompts.at(-2) ?? "")).toBe(1);
  expect(world.sessions()).toMatchObject([
    { model: "scripted/gpt-6.2-sol", ending: "ended", touched: expect.arrayContaining(["till.txt"]) },
    {},
  ]);
  const said = world.json<Array<{ role: string; text: string }>>("conversation", session);
  expect(said.filter(({ role }) => role === "owner").map(({ text }) => text)).toEqual([
    first.prompt,
    push.prompt,
    "Tell me more",
    `"${back.prompt}"`,
  ]);

  const sum =
    "SELECT sum(tokens_input + tokens_output + tokens_reasoning + tokens_cache_read) AS total FROM session";
  const [counted] = JSON.parse(world.run("opencode", ["db", "--format=json", sum]));
  expect(counted.total).toBeGreaterThan(195_000);
  expect(world.json("spend")).toMatchObject({ total: counted });
});

test("a model that OpenCode would replace with its default starts no session", async () => {
  const world = newWorld();
  const { scripts } = await opencodeDriver(world);
  world.watchbill("init", "--harness", "opencode");
  const turn = scripts.add(say("On the wrong model."));
  const window = await AppWindow.open(world);
  await window.click("button", "New session");
  await window.type("Model", "gpt-6.2-sol");
  await window.type("Prompt", turn.prompt);
  await window.click("button", "Start session");
  await window.shows(/Failed to start.*There is no model.*scripted\/gpt-6\.2-sol/s);
  await window.screenshot("opencode-unknown-model");
  expect([turn.heard, world.sessions()]).toEqual([[], []]);
});

test("OpenCode works on when the program is gone, and runs no call that a crash left unjudged", async () => {
  const world = newWorld();
  const { scripts, headless } = await opencodeDriver(world);
  const program = join(world.root, "watchbill");
  copyFileSync(join(programs, "watchbill"), program);
  world.run(program, ["init", "--harness", "opencode"]);
  const turn = scripts.add(
    () => {
      rmSync(program);
      writeFileSync(program, "#!/bin/sh\nkill -KILL $$\n", { mode: 0o755 });
      return shell("touch unchecked");
    },
    () => {
      rmSync(program);
      return shell("touch free");
    },
    say("Done."),
  );
  expect(await headless(turn.prompt).finished).toMatchObject({ code: 0 });
  expect(await turn.result(0)).toContain("could not be checked");
  expect(["unchecked", "free"].map((name) => existsSync(join(world.repo, name)))).toEqual([false, true]);

  const unwatched = scripts.add(shell("echo still"), say("Done."));
  expect(await headless(unwatched.prompt).finished).toMatchObject({ code: 0 });
  expect(await unwatched.result(0)).toBe("still\n");
});
