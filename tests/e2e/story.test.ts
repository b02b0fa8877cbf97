import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Claude } from "./rig/claude";
import { FORCE_PUSH, forcePushTurn, rewriteHistory } from "./rig/force-push";
import { bash, call, conversation, hold, say } from "./rig/model";
import { AppWindow, GRAPH_NODE } from "./rig/window";
import { newWorld, type World } from "./rig/world";

const HARNESS_LIMIT_SECONDS = 30;

/** The policy still allows five minutes, so only the harness's own limit can end the wait in time. */
function lowerHookLimit(world: World, claude: Claude): void {
  const settings = JSON.parse(readFileSync(claude.settingsFile, "utf8"));
  settings.hooks.PreToolUse[0].hooks[0].timeout = HARNESS_LIMIT_SECONDS;
  world.write(claude.settingsFile, JSON.stringify(settings, null, 2));
}

test("the owner connects a project, decides its force pushes, and the work survives a kill", async () => {
  const world = newWorld();
  const claude = await Claude.install(world);
  const window = await AppWindow.open(world);

  // First run: the change is shown before it is made.
  await window.type("Project folder", world.repo);
  await window.shows("PreToolUse");
  expect(readFileSync(claude.settingsFile, "utf8")).not.toContain("hook claude");
  await window.click("button", /^Connect$/);
  await window.shows("Inbox", "nav");
  expect(readFileSync(claude.settingsFile, "utf8")).toContain("hook claude");
  lowerHookLimit(world, claude);

  // A session started in the owner's own terminal appears in the graph.
  const { threadId, terminal } = await claude.interactive();
  const status = (): string | undefined => world.session(threadId)?.status;
  await window.shows(/shop\s*\|\s*MAIN/, GRAPH_NODE);

  // Deny leaves the remote as it was.
  const { pushed, rewritten } = rewriteHistory(world);
  const denied = forcePushTurn(claude.model);
  await terminal.submit(denied.prompt);
  await window.shows(/needs you/i, GRAPH_NODE);
  expect(status()).toBe("BLOCKED");
  await window.click("button", "Inbox");
  await window.shows(FORCE_PUSH);
  await window.type("Your words to the session", "Open a pull request instead");
  await window.click("button", /^Deny$/);
  expect(await denied.toolResult(0)).toEqual({
    failed: true,
    text: expect.stringMatching(/owner denied.*Open a pull request instead/s),
  });
  expect(world.remoteHead()).toBe(pushed);
  await expect.poll(status).toBe("IDLE");

  // Approve moves it.
  const approved = forcePushTurn(claude.model);
  await terminal.submit(approved.prompt);
  await expect.poll(status).toBe("BLOCKED");
  expect(world.remoteHead()).toBe(pushed);
  await window.click("button", "Approve force push");
  expect(await approved.toolResult(0)).toMatchObject({ failed: false });
  expect(world.remoteHead()).toBe(rewritten);
  await expect.poll(status).toBe("IDLE");

  // No answer ends in a denial. Had the harness timed the hook out, it would have run the command.
  rewriteHistory(world);
  const ignored = forcePushTurn(claude.model);
  await terminal.submit(ignored.prompt);
  await ignored.request(0);
  const askedAt = performance.now();
  expect(await ignored.toolResult(0)).toMatchObject({ failed: true });
  const waitedSeconds = (performance.now() - askedAt) / 1000;
  expect(waitedSeconds).toBeGreaterThan(HARNESS_LIMIT_SECONDS / 2);
  expect(waitedSeconds).toBeLessThan(HARNESS_LIMIT_SECONDS);
  expect(world.remoteHead()).toBe(rewritten);
  const outcomes = world.approvals().map(({ state }) => state);
  expect(outcomes.toSorted()).toEqual(["DENIED", "UNANSWERED", "USED"]);
  await expect.poll(status).toBe("IDLE");

  // The session logs, edits, and is killed in the middle of its turn.
  const lastWork = claude.model.script(
    bash("watchbill log 'Retry is written; the back-off test still fails'"),
    call("Write", { file_path: join(world.repo, "src/retry.rs"), content: "fn retry() {}\n" }),
    hold(),
  );
  await terminal.submit(lastWork.prompt);
  await lastWork.request(2);
  await terminal.kill();

  // Its successor's first request to the model says where the work stood.
  const carryOn = claude.model.script(say("Carrying on."));
  const successor = await claude.interactive();
  await successor.terminal.submit(carryOn.prompt);
  const sent = conversation(await carryOn.request(0));
  const packet = sent.slice(sent.indexOf("WATCHBILL PACKET\n"), sent.indexOf("\nWATCHBILL PACKET END"));
  expect(packet).toMatch(/^\| you: shop \| MAIN/m);
  expect(packet).toMatch(/^\| last session: the previous MAIN was killed mid-turn .*src\/retry\.rs/m);
  expect(packet).toMatch(/^\| .*Retry is written; the back-off test still fails$/m);
  expect(status()).toBe("CLOSED");

  await window.click("button", "Ledger");
  await window.shows("the back-off test still fails");
  await window.shows("was killed mid-turn");
});
