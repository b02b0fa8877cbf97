/** Replies, answers and interruptions, as each real agent CLI takes them. */
import { existsSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Claude } from "./rig/claude";
import { claudeDriver } from "./rig/claude-driver";
import { codexDriver, ownTool } from "./rig/codex";
import { type Driver, type Heard, hold, say, shell } from "./rig/driver";
import { geminiDriver } from "./rig/gemini";
import { call, conversation, say as sayAsClaude } from "./rig/model";
import { Terminal } from "./rig/terminal";
import { until } from "./rig/until";
import { AppWindow, Key } from "./rig/window";
import { newWorld, type World } from "./rig/world";

const DRIVERS = { claude: claudeDriver, codex: codexDriver, gemini: geminiDriver };
const BELL = "Watchbill has something for you.";
const ODD = `/clear "it's" $(touch x) @README.md\n!ls\n\tVec<String> & more`;
const QUOTED = `Say "when", if it's done`;
const LONG = Array.from({ length: 2500 }, (_, line) => `Line ${line} of the log`).join("\n");

const times = ({ text }: Heard, words: string): number => text.split(words).length - 1;
const idle = (world: World) =>
  until("its turn to end", () => world.sessions().findLast(({ status }) => status === "IDLE"), 90_000);

describe.each(Object.entries(DRIVERS))("%s", (harness, install) => {
  async function connected(): Promise<{ world: World; driver: Driver }> {
    const world = newWorld();
    const driver = await install(world);
    world.watchbill("init", "--harness", harness);
    await driver.prepareLaunch?.();
    return { world, driver };
  }

  test("in a plain terminal, a reply arrives as typed and once, and an interruption stops the next call", async () => {
    const { world, driver } = await connected();
    const command =
      { claude: ["claude"], codex: ["codex", "--no-daemon"], gemini: ["gemini"] }[harness] ?? [];
    const terminal = await Terminal.open(world, command, {});
    await terminal.shows(driver.inputBox);
    const session = () => world.sessions().at(-1);
    const reply = (words: string): unknown => world.json("reply", session()?.id ?? "", words);
    const window = await AppWindow.open(world);

    const first = driver.scripts.add(
      () => {
        expect(reply(QUOTED)).toMatchObject({ state: "QUEUED" });
        return shell("true");
      },
      () => {
        reply(QUOTED.toUpperCase());
        return say("All done.");
      },
      () => {
        reply(ODD);
        return say("Really done.");
      },
      say("Heard both."),
    );
    // Codex would alter the `<` as its turn ends, so there the words begin a new one.
    const anew = harness === "codex" && driver.scripts.on(BELL, say("Heard both."));
    await terminal.submit(first.prompt);
    expect(times(await first.request(1), QUOTED)).toBe(1);
    const last = await (anew ? anew.request(0) : first.request(3));
    expect([QUOTED, QUOTED.toUpperCase(), ODD].map((words) => times(last, words))).toEqual([1, 1, 1]);
    await terminal.shows("Heard both.");
    await idle(world);
    await window.click("button", /Heard both/);

    if (harness === "gemini") {
      expect(reply("No way in")).toMatchObject({ why: expect.stringContaining("next prompt") });
    } else {
      terminal.press("half-typed");
      await terminal.shows("half-typed");
      const woken = driver.scripts.on(BELL, say("Woken."));
      await window.type("Reply", `Wake up${Key.Enter}`);
      const heard = await woken.request(0);
      expect([times(heard, "Wake up"), times(heard, "half-typed")]).toEqual([1, 0]);
      await terminal.shows("Woken.");
      await idle(world);
      const long = driver.scripts.on("Line 2499 of the log", say("Read it all."));
      reply(LONG);
      expect(times(await long.request(0), LONG)).toBe(1);
      await terminal.shows("Read it all.");
      await terminal.shows("half-typed");
      await idle(world);
      terminal.press("C-u");
    }

    const stopped = driver.scripts.add(async () => {
      await window.click("button", "Interrupt");
      await window.shows("Stopping…");
      return shell(`touch ${join(world.repo, "made")}`);
    });
    await terminal.submit(stopped.prompt);
    await stopped.request(0);
    await idle(world);
    expect(existsSync(join(world.repo, "made"))).toBe(false);
    expect(await window.call("steering", { id: session()?.id })).toMatchObject({ replies: [] });

    const read = world.json<unknown>("conversation", session()?.id ?? "");
    for (const words of [QUOTED, QUOTED.toUpperCase(), ODD]) {
      expect(JSON.stringify(read).split(`"text":${JSON.stringify(words)}`)).toHaveLength(2);
    }

    await window.click("button", "Close…");
    await window.click("button", "Close the session");
    await expect.poll(session).toMatchObject({ status: "CLOSED", ending: "ended" });
    await until("its process to end", () => !existsSync(`/proc/${terminal.pid}/cwd`));
  }, 240_000);

  test("a session that Watchbill launched is interrupted at once, and woken by a reply", async () => {
    const { world, driver } = await connected();
    const held = driver.scripts.add(hold);
    const window = await AppWindow.open(world);
    await window.click("button", "New session");
    await window.type("Prompt", held.prompt);
    await window.click("button", "Start session");
    await held.request(0);
    await window.click("button", "Interrupt");
    await idle(world);

    const woken = driver.scripts.on(BELL, say("Listening."), say("Heard."));
    world.watchbill("reply", world.sessions().at(-1)?.id ?? "", ODD);
    // Gemini CLI would alter the `<` in a hook's context, so there the words follow the end of the turn.
    expect(times(await woken.request(harness === "gemini" ? 1 : 0), ODD)).toBe(1);
  }, 180_000);
});

const QUESTIONS = [
  {
    question: "Which till should I mend?",
    header: "Till",
    options: [
      { label: "Front", description: "By the door" },
      { label: "Back", description: "In the store" },
    ],
  },
];

async function answer(world: World, window: AppWindow, words: string): Promise<void> {
  const card = await until("the question", () => world.approvals().find(({ state }) => state === "WAITING"));
  expect(card).toMatchObject({ questions: [{ text: "Which till should I mend?" }] });
  await window.call("answer_prompt", { id: card.id, digest: card.digest, answers: [words] });
}

test("Claude Code's question and plan are answered from the window", async () => {
  const world = newWorld();
  const claude = await Claude.install(world);
  world.watchbill("init", "--harness", "claude");
  const window = await AppWindow.open(world);
  const { terminal } = await claude.interactive({ args: ["--permission-mode", "plan"] });
  const turn = claude.model.script(
    call("AskUserQuestion", { questions: QUESTIONS.map((it) => ({ ...it, multiSelect: false })) }),
    (request) =>
      call("Write", {
        file_path: conversation(request).match(/\/\S+\/plans\/[\w-]+\.md/)?.[0],
        content: "# Mend the till\n\n1. Open it\n",
      }),
    call("ExitPlanMode", {}),
    sayAsClaude("Starting."),
  );
  await terminal.submit(turn.prompt);
  await answer(world, window, "The one upstairs");
  expect(conversation(await turn.request(1))).toContain("The one upstairs");

  const plan = await until("the plan", () => world.approvals().find(({ state }) => state === "WAITING"));
  expect(plan).toMatchObject({ act: "plan", detail: expect.stringContaining("1. Open it") });
  await window.call("decide", { id: plan.id, digest: plan.digest, decision: { approve: true, words: null } });
  expect(conversation(await turn.request(3))).toMatch(/approved your plan/i);
  await terminal.shows("Starting.");
});

test("Gemini CLI's question is answered from the window", async () => {
  const world = newWorld();
  const { scripts, inputBox } = await geminiDriver(world);
  world.watchbill("init", "--harness", "gemini");
  const window = await AppWindow.open(world);
  const terminal = await Terminal.open(world, ["gemini"], {});
  await terminal.shows(inputBox);
  const turn = scripts.add(
    ownTool("ask_user", { questions: QUESTIONS.map((it) => ({ ...it, type: "choice" })) }),
  );
  await terminal.submit(turn.prompt);
  await answer(world, window, "The one upstairs");
  expect(await turn.result(0)).toContain("The one upstairs");
});

test("a prompt that would wake Claude Code for nothing spends no turn", async () => {
  const world = newWorld();
  const claude = await Claude.install(world);
  world.watchbill("init", "--harness", "claude");
  const { terminal } = await claude.interactive();
  await idle(world);
  const own = join(world.home, `.claude/sessions/${terminal.pid}.json`);
  const socket = await until("its socket", () => JSON.parse(readFileSync(own, "utf8")).messagingSocketPath);
  connect(socket).end(`${JSON.stringify({ type: "user", message: { role: "user", content: BELL } })}\n`);
  await terminal.shows("delivered or taken back");
  expect(world.sessions()).toMatchObject([{ status: "IDLE" }]);
});
