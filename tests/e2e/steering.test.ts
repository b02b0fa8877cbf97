/** Replies, answers and interruptions, as each real agent CLI takes them. */
import { existsSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Claude } from "./rig/claude";
import { ownTool } from "./rig/codex";
import { type Driver, type Heard, hold, type Move, say, shell } from "./rig/driver";
import { DRIVERS } from "./rig/drivers";
import { geminiDriver } from "./rig/gemini";
import { call, conversation, say as sayAsClaude } from "./rig/model";
import { Terminal } from "./rig/terminal";
import { until } from "./rig/until";
import { AppWindow, Key } from "./rig/window";
import { newWorld, type World } from "./rig/world";

const BELL = "Watchbill has something for you.";
const ODD = `/clear "it's" $(touch x) @README.md\n!ls\n\tVec<String> & more`;
const QUOTED = `Say "when", if it's done`;
const LONG = Array.from({ length: 2500 }, (_, line) => `Line ${line} of the log`).join("\n");

const times = ({ text }: Heard, words: string): number => text.split(words).length - 1;
const idle = (world: World) =>
  until("its turn to end", () => world.sessions().findLast(({ status }) => status === "IDLE"), 90_000);

async function marks(world: World, ...notices: string[]): Promise<void> {
  const read = () => world.json<Array<{ text: string }>>("conversation", world.sessions().at(-1)?.id ?? "");
  await expect.poll(() => read().map(({ text }) => text)).toEqual(expect.arrayContaining(notices));
}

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
    const command = harness === "codex" ? ["codex", "--no-daemon"] : [harness];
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

    if (harness === "gemini" || harness === "copilot") {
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
    await marks(world, "Interrupted.");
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
  const card = await openCard(world);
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
  await marks(world, "You answered: The one upstairs", "You approved the plan.");
});

const openCard = (world: World) =>
  until("a card", () => world.approvals().find(({ state }) => state === "WAITING"), 90_000);

async function launch(window: AppWindow, prompt: string): Promise<void> {
  await window.click("button", "New session");
  await window.type("Prompt", prompt);
  await window.click("button", "Start session");
}

/** A hook stops waiting when the window closes, as it does at its time limit. */
async function passToTerminal(world: World, window: AppWindow): Promise<AppWindow> {
  await openCard(world);
  await window.close();
  await expect.poll(() => openCard(world)).toMatchObject({ waiter: null });
  const reopened = await AppWindow.open(world, { desktop: window.desktop });
  await reopened.click("button", /^Inbox/);
  return reopened;
}

const ASKS = {
  claude: ownTool("AskUserQuestion", { questions: QUESTIONS.map((it) => ({ ...it, multiSelect: false })) }),
  codex: ownTool("request_user_input", { questions: QUESTIONS.map((it) => ({ ...it, id: "till" })) }),
  gemini: ownTool("ask_user", { questions: QUESTIONS.map((it) => ({ ...it, type: "choice" })) }),
};

test.each(["claude", "codex", "gemini"] as const)(
  "%s's blocking question is answered from the window, before and after its terminal has it",
  async (harness) => {
    const world = newWorld();
    const { scripts, prepareLaunch } = await DRIVERS[harness](world);
    if (harness === "codex") {
      // Otherwise it has the tool only in Plan mode.
      const config = join(world.home, ".codex/config.toml");
      const feature = "[features]\ndefault_mode_request_user_input = true";
      world.write(config, readFileSync(config, "utf8").replace("[features]", feature));
    }
    world.watchbill("init", "--harness", harness);
    await prepareLaunch?.();
    const turn = scripts.add(ASKS[harness], ASKS[harness]);
    let window = await AppWindow.open(world);
    await launch(window, turn.prompt);
    await answer(world, window, "The one upstairs");
    expect(await turn.result(0)).toContain("The one upstairs");

    const woken = scripts.on(BELL, say("The back one, then."));
    window = await passToTerminal(world, window);
    await window.type("Your own words", "The one in the yard");
    await window.click("button", /^Answer$/);
    expect(times(await woken.request(0), "My answer to your question: The one in the yard")).toBe(1);
    await marks(world, "You answered: The one upstairs");
  },
  240_000,
);

async function planningGemini(): Promise<{ world: World; driver: Driver; plan: Move[] }> {
  const world = newWorld();
  const driver = await geminiDriver(world, ["enter_plan_mode", "write_file"]);
  world.watchbill("init", "--harness", "gemini");
  // In Plan mode it takes a bare name for a file in its folder of plans.
  const draft = ownTool("write_file", { file_path: "till.md", content: "# Mend the till\n\n1. Open it\n" });
  return { world, driver, plan: [ownTool("enter_plan_mode", {}), draft, SHOW_PLAN] };
}

const SHOW_PLAN = ownTool("exit_plan_mode", { plan_filename: "till.md" });

test("the plan of a Gemini CLI that Watchbill launched is sent back and approved from the window", async () => {
  const { world, driver, plan } = await planningGemini();
  const turn = driver.scripts.add(...plan, SHOW_PLAN);
  let window = await AppWindow.open(world);
  await launch(window, turn.prompt);
  expect(await turn.result(1)).toContain("Successfully");
  await window.click("button", /^Inbox/);
  await window.shows("Open it");
  await window.type("Your words on the plan", "Unplug it first");
  await window.click("button", "Keep planning");
  expect(await turn.result(2)).toContain("Unplug it first");

  const woken = driver.scripts.on(BELL, SHOW_PLAN, say("Starting."));
  window = await passToTerminal(world, window);
  await window.type("Your words on the plan", "Count the cash too");
  await window.click("button", "Keep planning");
  expect(times(await woken.request(0), "Count the cash too")).toBe(1);

  const { id, digest } = await openCard(world);
  await window.call("decide", { id, digest, decision: { approve: true, words: "Be quick" } });
  expect(await woken.result(0)).toMatch(/Plan approved.*Default mode.*Be quick/s);
  await marks(world, "You sent the plan back.", "You approved the plan.");
}, 240_000);

test("in a plain terminal, Gemini CLI's question is answered from the window, and its plan's card leads there", async () => {
  const { world, driver, plan } = await planningGemini();
  const window = await AppWindow.open(world);
  const terminal = await Terminal.open(world, ["gemini"], {});
  await terminal.shows(driver.inputBox);
  const turn = driver.scripts.add(ASKS.gemini, ...plan);
  await terminal.submit(turn.prompt);
  await window.click("button", /^Inbox/);
  await answer(world, window, "The one upstairs");
  expect(await turn.result(0)).toContain("The one upstairs");
  await window.shows("takes a yes only in its own terminal");
  await window.screenshot("gemini-plan-elsewhere");
  await window.click("button", "Approve in its terminal");
  await window.shows("Answer it in its terminal");
  await terminal.accept("Yes, manually accept edits");
  expect(await turn.result(3)).toContain("Plan approved");
}, 180_000);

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
