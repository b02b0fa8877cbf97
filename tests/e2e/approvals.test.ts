import { describe, expect, test } from "vitest";
import { connected } from "./rig/connected";
import { FORCE_PUSH, forcePushTurn, rewriteHistory } from "./rig/force-push";
import { bash, conversation, say } from "./rig/model";
import { receiveNotifications } from "./rig/notifications";
import { AppWindow, FINISHED, GRAPH_NODE, Key } from "./rig/window";
import type { World } from "./rig/world";

const states = (world: World): string[] => world.approvals().map(({ state }) => state);

describe("with the window closed", () => {
  test("a session in a terminal gets the harness's own prompt", async () => {
    const { world, claude } = await connected();
    const { pushed, rewritten } = rewriteHistory(world);
    const turn = forcePushTurn(claude.model);
    const { terminal } = await claude.interactive();
    await terminal.submit(turn.prompt);

    await terminal.shows("Do you want to proceed?");
    expect(terminal.screen()).toMatch(/watchbill/i);
    expect(states(world)).toEqual(["HANDED_OVER"]);
    expect(world.remoteHead()).toBe(pushed);

    await terminal.accept("Do you want to proceed?");
    expect(await turn.toolResult(0)).toMatchObject({ failed: false });
    expect(world.remoteHead()).toBe(rewritten);
  });

  test("a headless session is denied, and its request is there when the window opens", async () => {
    const { world, claude } = await connected();
    const { pushed } = rewriteHistory(world);
    const turn = forcePushTurn(claude.model);
    await claude.headless(turn.prompt).finished;

    expect(await turn.toolResult(0)).toMatchObject({ failed: true });
    expect(world.remoteHead()).toBe(pushed);
    expect(states(world)).toEqual(["UNANSWERED"]);

    const window = await AppWindow.open(world);
    await window.click("button", "Inbox");
    await window.shows(FORCE_PUSH);
  });
});

describe("while a request waits", () => {
  async function waitingRequest() {
    const { world, claude } = await connected();
    const { pushed } = rewriteHistory(world);
    const window = await AppWindow.open(world);
    const notifications = await receiveNotifications(world, window.desktop);
    await window.click("button", "Inbox");
    const { threadId, terminal } = await claude.interactive();
    const turn = claude.model.script(async () => {
      // The notification names the session from its transcript.
      await world.transcribed(threadId, turn.prompt);
      return bash(FORCE_PUSH);
    }, say("That is all."));
    await terminal.submit(turn.prompt);
    await window.shows(FORCE_PUSH);
    expect(states(world)).toEqual(["WAITING"]);
    return { world, pushed, window, notifications, turn, threadId, terminal };
  }

  test("the desktop is notified, and no key decides it by accident", async () => {
    const { world, pushed, window, notifications, turn } = await waitingRequest();
    await expect.poll(notifications).toContain(FORCE_PUSH);
    expect(notifications()).toContain(`${turn.prompt} needs you`);

    expect(await window.text("button:focus")).not.toMatch(/Approve|Deny/);
    await window.press(Key.Enter);
    expect(states(world)).toEqual(["WAITING"]);
    expect(world.remoteHead()).toBe(pushed);
  });

  test("closing the window hands the question to the terminal", async () => {
    const { world, pushed, window, terminal } = await waitingRequest();
    await window.close();

    await terminal.shows("Do you want to proceed?");
    expect(states(world)).toEqual(["HANDED_OVER"]);
    expect(world.remoteHead()).toBe(pushed);
  });

  test("Esc in the terminal withdraws it", async () => {
    const { world, pushed, threadId, terminal } = await waitingRequest();
    terminal.press("Escape");

    await expect.poll(() => states(world)).toEqual(["WITHDRAWN"]);
    await expect.poll(() => world.session(threadId)?.status).toBe("IDLE");
    expect(world.remoteHead()).toBe(pushed);
  });

  test("killing the session withdraws it", async () => {
    const { world, pushed, terminal } = await waitingRequest();
    await terminal.kill();

    await expect.poll(() => states(world)).toEqual(["WITHDRAWN"]);
    expect(world.remoteHead()).toBe(pushed);
  });
});

describe("after a request went unanswered", () => {
  const WAIT_SECONDS = 10;

  async function unansweredRequest() {
    const { world, claude } = await connected({ policy: `[approvals]\nwait_seconds = ${WAIT_SECONDS}\n` });
    const history = rewriteHistory(world);
    const window = await AppWindow.open(world);
    const { threadId, terminal } = await claude.interactive();
    const tryAgain = async () => {
      await expect.poll(() => world.session(threadId)?.status).toBe("IDLE");
      const turn = forcePushTurn(claude.model);
      await terminal.submit(turn.prompt);
      await turn.request(0);
      return turn;
    };
    expect(await (await tryAgain()).toolResult(0)).toMatchObject({ failed: true });
    return { world, window, tryAgain, ...history };
  }

  test("a repeat is denied at once and joins its card, until the owner is back", async () => {
    const { world, window, tryAgain, pushed } = await unansweredRequest();
    await window.shows("You seem to be away");

    const repeat = await tryAgain();
    const askedAt = performance.now();
    expect(await repeat.toolResult(0)).toEqual({ failed: true, text: expect.stringMatching(/other work/i) });
    expect(performance.now() - askedAt).toBeLessThan(WAIT_SECONDS * 1000);
    expect(world.approvals()).toMatchObject([{ state: "UNANSWERED", times_asked: 2 }]);

    await window.click("button", "Inbox");
    await window.shows(/While you were away\s+1 denied/);
    await tryAgain();
    await expect.poll(() => states(world)).toEqual(["WAITING"]);
    expect(world.remoteHead()).toBe(pushed);
  });

  test("a late approval is told to the session, and lets the same command through once", async () => {
    const { world, window, tryAgain, pushed, rewritten } = await unansweredRequest();
    await window.click("button", "Inbox");
    await window.click("button", "Approve force push");
    await expect.poll(() => states(world)).toEqual(["APPROVED"]);
    expect(world.remoteHead()).toBe(pushed);

    const retry = await tryAgain();
    expect(conversation(await retry.request(0))).toContain("the owner has now approved");
    expect(await retry.toolResult(0)).toMatchObject({ failed: false });
    expect(world.remoteHead()).toBe(rewritten);

    rewriteHistory(world);
    expect(await (await tryAgain()).toolResult(0)).toMatchObject({ failed: true });
    expect(world.remoteHead()).toBe(rewritten);
  });
});

test("Watch only records a force push without stopping it, until it is turned off", async () => {
  const { world, claude } = await connected();
  const { rewritten } = rewriteHistory(world);
  const window = await AppWindow.open(world);
  const { threadId, terminal } = await claude.interactive();
  const session = () => world.session(threadId);
  await window.click("button", /MAIN/);
  await window.click("tab", "Details");
  const place = (): Promise<number> =>
    window.evaluate("return document.querySelector('.inspector .switch').getBoundingClientRect().top");
  await window.click("switch", "Watch only");
  await window.shows(/watch only/i, GRAPH_NODE);
  const before = await place();

  const watched = forcePushTurn(claude.model);
  await terminal.submit(watched.prompt);
  expect(await watched.toolResult(0)).toMatchObject({ failed: false });
  expect(world.remoteHead()).toBe(rewritten);
  expect(states(world)).toEqual(["WATCHED"]);
  await expect.poll(session).toMatchObject({ status: "IDLE" });
  await window.shows(FINISHED, GRAPH_NODE);

  // What the turn added to the panel has not moved the switch.
  expect(await place()).toBe(before);
  await window.click("switch", "Watch only");
  await expect.poll(session).toMatchObject({ watch_only: false });
  rewriteHistory(world);
  await terminal.submit(forcePushTurn(claude.model).prompt);
  await expect.poll(() => states(world)).toContain("WAITING");
  expect(world.remoteHead()).toBe(rewritten);
});
