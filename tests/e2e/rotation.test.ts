import { createHash } from "node:crypto";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connected } from "./rig/connected";
import { FakeAgent } from "./rig/fake-agent";
import {
  acknowledge,
  asked,
  draftFor,
  handoffTool,
  PREVIEW,
  previewed,
  sentAsMarkdown,
  TAKING_OVER,
} from "./rig/handoff";
import { bash, call, conversation, type ModelRequest, type Reply, say } from "./rig/model";
import { AppWindow, EDGE_LABEL, Key } from "./rig/window";
import type { World } from "./rig/world";

const ROTATION = "[aria-label=Rotation]";

const write = (world: World, file: string): Reply =>
  call("Write", { file_path: join(world.repo, file), content: "written\n" });

function fetchHandoff(request: ModelRequest): Reply {
  return handoffTool({ action: "fetch", id: conversation(request).match(/"fetch" and id "(.+?)"/)?.[1] });
}

const wordsOf = (text: string): string[] => text.trim().split(/\s+/);

function paste(window: AppWindow, field: string, text: string): Promise<void> {
  return window.evaluate(
    `document.querySelector(\`[aria-label="\${arguments[0]}"]\`).focus();
     document.execCommand("insertText", false, arguments[1]);`,
    field,
    text,
  );
}

/** Both clicks land before the page can redraw, so it is the estate that has to refuse the second. */
function doubleClick(window: AppWindow, label: string): Promise<void> {
  return window.evaluate(
    `const button = [...document.querySelectorAll("button")].find((it) => it.innerText === arguments[0]);
     button.click();
     button.click();`,
    label,
  );
}

async function openDraft(world: World, threadId: string): Promise<AppWindow> {
  const window = await AppWindow.open(world);
  await draftFor(window, threadId);
  return window;
}

test("past a hard limit, one successor gets all 2,000 words, and the source can write no more", async () => {
  const { world, claude } = await connected({ policy: "[health]\nmax_tokens = 50000\n" });
  // A reply reaches the transcript a moment after its tool call starts, so the call waits for that.
  const flushed = "until grep -rqs 'input_tokens\":60000' ~/.claude/projects; do sleep 0.1; done";
  const work = claude.model.script(write(world, "pay.txt"), {
    ...bash(flushed),
    usage: { input_tokens: 60_000 },
  });
  const takeover = claude.model.scriptOn(
    TAKING_OVER,
    write(world, "early.txt"),
    fetchHandoff,
    acknowledge,
    write(world, "successor.txt"),
    say("Taken over."),
  );
  const [source, window] = await Promise.all([claude.interactive(), AppWindow.open(world)]);
  await source.terminal.submit(work.prompt);

  await window.click("button", "Inbox");
  await window.click("button", "Review the handoff");
  await window.shows("uncommitted: ", PREVIEW);
  await window.type("Your words: Goal", "Retry a payment that times out.");
  await window.shows("- Owner: Retry a payment that times out.", PREVIEW);
  const used = Number((await window.text(PREVIEW)).match(/(\d+) of 2,000 words/)?.[1]);
  // The section's heading and the word "Owner" take the other three.
  const steps = Array.from({ length: 2000 - used - 3 }, (_, index) => `unfinished-step-${index}`);
  await paste(window, "Your words: Unfinished work", steps.join(" "));
  await window.shows("2,000 of 2,000 words", PREVIEW);
  const snapshot = await previewed(window);
  await doubleClick(window, "Approve rotation");

  expect(await takeover.toolResult(0)).toEqual({ failed: true, text: expect.stringContaining("only read") });
  expect(sentAsMarkdown((await takeover.toolResult(1)).text)).toBe(wordsOf(snapshot).join(" "));
  expect(await takeover.toolResult(2)).toMatchObject({ failed: false });
  expect(await takeover.toolResult(3)).toMatchObject({ failed: false });
  await window.shows("The source is archived", ROTATION);
  await window.shows(
    `Sealed as ${createHash("sha256").update(snapshot).digest("hex").slice(0, 12)}`,
    PREVIEW,
  );

  const late = claude.model.script(write(world, "late.txt"));
  await source.terminal.submit(late.prompt);
  await source.terminal.shows(/passed\s+to\s+a\s+successor/);
  const written = ["early.txt", "successor.txt", "late.txt"].filter((file) =>
    existsSync(join(world.repo, file)),
  );
  expect(written).toEqual(["successor.txt"]);
  expect(world.launched()).toHaveLength(1);
  expect(world.sessions()).toHaveLength(2);
  await window.click("button", "Show the successor");
  await window.shows("handed off", EDGE_LABEL);
  expect(await window.text("[aria-label=Summary]")).not.toContain("past its limit");
  await window.screenshot("handoff-edge");
});

test("a dead session's handoff comes with its successor's start, with words typed just before approving", async () => {
  const { world, claude } = await connected();
  const source = new FakeAgent(world);
  await source.startTurn();
  world.watchbill("log", "Chose exponential back-off");
  world.watchbill("log", "Lunch is at noon");
  await source.kill();
  const takeover = claude.model.scriptOn(TAKING_OVER, acknowledge, say("Taken over."));

  const window = await openDraft(world, source.threadId);
  await window.click("checkbox", /Lunch is at noon/);
  await window.type("Model", "claude-sonnet-4-5");
  await paste(window, "Your words: First safe action", "Read 'pay.txt' & $HOME first.");
  await window.click("button", "Approve rotation");

  const first = await takeover.request(0);
  const handoff = sentAsMarkdown(conversation(first));
  expect(first.model).toBe("claude-sonnet-4-5");
  expect(handoff).toContain("Owner: Read 'pay.txt' & $HOME first.");
  expect(handoff).toContain("Chose exponential back-off");
  expect(conversation(first)).not.toContain("Lunch");
  await window.shows("Handed over");
  expect(handoff).toBe(wordsOf(await previewed(window)).join(" "));
});

test("a session adds to its own handoff, and a wrong digest leaves the work where it is", async () => {
  const { world, claude } = await connected();
  const { threadId, terminal } = await claude.interactive();
  const window = await openDraft(world, threadId);
  await window.shows(/Missing.*Unfinished work/s, `${PREVIEW} [role=status]`);
  const adds = claude.model.script(
    handoffTool({ action: "add", section: "unfinished", text: "The refund path has no retry." }),
    say("Added."),
  );
  await terminal.submit(adds.prompt);
  await window.shows("- Claimed (the session): The refund path has no retry.", PREVIEW);
  expect(await window.text(`${PREVIEW} [role=status]`)).not.toContain("Unfinished work");

  const takeover = claude.model.scriptOn(
    TAKING_OVER,
    (request) => handoffTool({ action: "ack", ...asked(request), digest: "0".repeat(64) }),
    write(world, "early.txt"),
    say("It was refused."),
  );
  // The prompt came after the draft was opened, so it is shown before it goes as the owner's.
  await window.click("button", "Approve rotation");
  await window.shows("The draft lacked a request of yours", "footer");
  await window.shows(`- Owner (request): ${adds.prompt}`, PREVIEW);
  await window.screenshot("handoff-lacking");
  await window.click("button", "Approve rotation");
  expect(conversation(await takeover.request(0))).toContain("The refund path has no retry.");
  expect(await takeover.toolResult(0)).toEqual({
    failed: true,
    text: expect.stringContaining("not this handoff's digest"),
  });
  expect(await takeover.toolResult(1)).toEqual({ failed: true, text: expect.stringContaining("only read") });
  await window.shows("Until it gives back the digest", ROTATION);
  await window.screenshot("handoff-unacknowledged");
  expect(world.session(threadId)?.role).toBe("MAIN");
});

test("a rotation whose successor dies stalls, shows the drift, and gives the work back when cancelled", async () => {
  const { world } = await connected();
  const [source, other] = [new FakeAgent(world), new FakeAgent(world)];
  await source.startTurn();
  await other.startTurn();
  const sourceWrites = async (): Promise<boolean> => {
    const reply = await source.beforeTool("Write", { file_path: join(world.repo, "pay.txt") });
    return reply.hookSpecificOutput?.permissionDecision !== "deny";
  };

  const window = await openDraft(world, source.threadId);
  await window.click("button", /^Seal$/);
  await window.shows("Sealed as", PREVIEW);
  world.write("README.md", "changed after sealing\n");
  await window.click("button", "Successor:");
  await window.click("menuitemradio", new RegExp(other.threadId.slice(0, 8)));
  await window.click("button", "Approve rotation");
  await window.shows(/files have changed: README\.md/, ROTATION);
  expect(await sourceWrites()).toBe(false);

  await other.kill();
  await window.shows(/stalled[\s\S]*closed before it acknowledged/, ROTATION);
  await window.click("button", "Successor:");
  await window.click("menuitemradio", /next \/clear/);
  await window.click("button", "Choose another successor");
  await window.shows("Type /clear", ROTATION);

  await window.click("button", "Cancel rotation…");
  await window.click("button", /^Cancel rotation$/);
  await window.shows("The work stayed with its source", ROTATION);
  expect(await sourceWrites()).toBe(true);
});

test("a successor that fails to start, or waits at a dialog, is not counted until it reports in", async () => {
  const { world, claude } = await connected();
  const source = new FakeAgent(world);
  await source.startTurn();
  const [program, state] = [join(world.root, "bin/claude"), join(world.home, ".claude.json")];
  renameSync(program, `${program}.real`);
  writeFileSync(program, "#!/bin/sh\necho 'The licence file is damaged' >&2\nexit 3\n", { mode: 0o755 });
  world.write(state, JSON.stringify({ ...JSON.parse(readFileSync(state, "utf8")), projects: {} }));
  claude.model.scriptOn(TAKING_OVER, acknowledge);

  const window = await openDraft(world, source.threadId);
  await window.click("button", "Approve rotation");
  await window.shows(/stalled.*The licence file is damaged/s, ROTATION);
  await window.shows(/Inbox\s+1/, "nav");

  renameSync(`${program}.real`, program);
  await window.click("button", "Choose another successor");
  await window.shows(/Waiting, not started.*trust this folder/s, ROTATION);
  await window.screenshot("handoff-waiting");
  expect(world.sessions()).toHaveLength(1);
  await window.typeInTerminal(Key.Down);
  await window.shows(/❯[^\n]*Yes/, ROTATION);
  await window.typeInTerminal(Key.Enter);
  await window.shows("Handed over");
  await window.screenshot("handoff-complete");
});

test("the session that follows the source's /clear takes over in the same terminal", async () => {
  const { world, claude } = await connected();
  const { threadId, terminal } = await claude.interactive();
  const window = await openDraft(world, threadId);
  await window.click("button", "Successor:");
  await window.click("menuitemradio", /next \/clear/);
  await window.click("button", "Approve rotation");
  await window.shows("Type /clear", ROTATION);

  await terminal.submit("/clear");
  await window.shows("give it any prompt", ROTATION);
  const takeover = claude.model.script(acknowledge, write(world, "successor.txt"));
  await terminal.submit(takeover.prompt);
  expect(await takeover.toolResult(1)).toMatchObject({ failed: false });
  await window.shows("Handed over");
  expect(world.launched()).toEqual([]);
});

test("words outlast the page that they were typed in, and too many of them are refused in their field", async () => {
  const { world } = await connected();
  const source = new FakeAgent(world);
  await source.startTurn();
  const window = await openDraft(world, source.threadId);
  await window.evaluate(
    `document.querySelector("textarea").focus();
     document.execCommand("insertText", false, arguments[0]);
     location.reload();`,
    `${"word ".repeat(2000)}last`,
  );
  await window.shows("Sessions", "h1");
  await window.click("button", "Handoffs");
  await window.click("button", /MAIN.*Draft/);
  await window.shows(/limit is 2000.*kept here/, "[aria-label=Goal] [role=alert]");
  expect(await window.evaluate("return document.querySelector('textarea').value")).toMatch(/word last$/);
  expect(await previewed(window)).not.toContain("word word");
  await window.screenshot("handoff-too-long");
  const reasons = await window.evaluate(
    "return [...document.querySelectorAll('footer [aria-disabled]')].map((it) => it.innerText + ': ' + it.title)",
  );
  expect(reasons).toEqual([
    expect.stringMatching(/^Seal: It is too long with your words/),
    expect.stringMatching(/^Approve rotation: It is too long with your words/),
  ]);
});
