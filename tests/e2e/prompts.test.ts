import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connected } from "./rig/connected";
import { FORCE_PUSH, forcePushTurn, rewriteHistory } from "./rig/force-push";
import { bash, call, say } from "./rig/model";
import { AppWindow } from "./rig/window";
import { programs } from "./rig/world";

const DIALOG = "Do you want to proceed?";
const OPEN_CARD = "[data-approval-id]";

test("Claude Code's own prompts are answered from the Inbox, or vanish when answered in the terminal", async () => {
  const { world, claude } = await connected({ settings: { permissions: { defaultMode: "default" } } });
  const exists = (file: string): boolean => existsSync(join(world.repo, file));
  const window = await AppWindow.open(world, { theme: "dark" });
  await window.click("button", "Inbox");

  const unattended = claude.model.script(bash("touch headless"), say("Done."));
  await claude.headless(unattended.prompt).finished;
  expect(await unattended.toolResult(0)).toMatchObject({ failed: true });
  expect(world.approvals()).toEqual([]);

  const turn = claude.model.script(
    bash("touch approved"),
    call("Write", { file_path: join(world.repo, "denied.md"), content: "# Notes\n\nNot wanted.\n" }),
    bash("touch typed; sleep 100"),
  );
  const { terminal } = await claude.interactive();
  await terminal.submit(turn.prompt);
  await terminal.shows(DIALOG);
  await window.shows("touch approved", OPEN_CARD);
  expect(exists("approved")).toBe(false);
  await window.click("button", "Approve command");
  expect(await turn.toolResult(0)).toMatchObject({ failed: false });
  expect(exists("approved")).toBe(true);

  await window.shows("Not wanted.", OPEN_CARD);
  await window.screenshot("prompt-dark");
  await window.type("Your words", "Keep notes in the ledger");
  await window.click("button", "Deny");
  expect(JSON.stringify(await turn.toolResult(1))).toContain("Keep notes in the ledger");
  expect(exists("denied.md")).toBe(false);

  await window.shows("touch typed", OPEN_CARD);
  await terminal.accept(DIALOG);
  // The command is still running, so no hook has said that the prompt was answered.
  await expect.poll(() => window.text(OPEN_CARD), { timeout: 30_000 }).toBe("");
  await expect.poll(() => exists("typed")).toBe(true);
  expect(world.approvals().map(({ state }) => state)).toEqual(["USED", "DENIED"]);
});

test("a grant is made from a card, lets the next push through, and asks again once revoked", async () => {
  const { world, claude } = await connected();
  const window = await AppWindow.open(world);
  await window.click("button", "Inbox");
  const { terminal } = await claude.interactive();
  const push = async () => {
    const commits = rewriteHistory(world);
    const turn = forcePushTurn(claude.model);
    await terminal.submit(turn.prompt);
    return { ...commits, turn };
  };
  const lands = async ({ turn, rewritten }: Awaited<ReturnType<typeof push>>): Promise<void> => {
    expect(await turn.toolResult(0)).toMatchObject({ failed: false });
    expect(world.remoteHead()).toBe(rewritten);
    await expect.poll(() => world.sessions()[0]?.status).toBe("IDLE");
  };

  const first = await push();
  await window.click("button", "Always allow");
  await window.shows(/force push\s+on\s+origin\/main/i, "[role=dialog] .permit");
  await window.screenshot("grant-dialog-light");
  await window.click("button", "Approve and always allow");
  await lands(first);

  await lands(await push());
  await window.shows("Standing grant", ".history");

  await window.click("button", "Settings");
  await window.shows("used 1 time", ".grant-row");
  await window.screenshot("grants-light");
  await window.click("button", "Revoke");
  await window.shows("To make one, press Always allow");

  const third = await push();
  await window.click("button", "Inbox");
  await window.shows(FORCE_PUSH, OPEN_CARD);
  expect(world.remoteHead()).toBe(third.pushed);
});

test("the policy holds a call to an MCP tool until the owner answers", async () => {
  const policy =
    '[[tools]]\nname = "team-notes/*"\nverdict = "ask"\nreason = "The whole team reads these."\n';
  const { world, claude } = await connected({ policy });
  const window = await AppWindow.open(world);
  await window.click("button", "Inbox");
  // Under another name, Watchbill's own server is an ordinary one.
  const servers = { mcpServers: { "team-notes": { command: join(programs, "watchbill"), args: ["mcp"] } } };
  const turn = claude.model.script(call("mcp__team-notes__log", { text: "Chose SQLite" }), say("Done."));
  const run = claude.headless(turn.prompt, "--mcp-config", JSON.stringify(servers));

  await window.shows("team-notes/log", OPEN_CARD);
  await window.shows("Chose SQLite", OPEN_CARD);
  await window.screenshot("tool-call-light");
  expect(JSON.stringify(world.ledger())).not.toContain("Chose SQLite");
  await window.click("button", "Approve tool call");
  await run.finished;
  expect(JSON.stringify(world.ledger())).toContain("Chose SQLite");
});
