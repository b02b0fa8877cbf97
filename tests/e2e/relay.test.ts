import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claudeDriver } from "./rig/claude-driver";
import { codexDriver } from "./rig/codex";
import { type Driver, type Move, mcp, say, type Turn, write } from "./rig/driver";
import { FakeAgent } from "./rig/fake-agent";
import { geminiDriver } from "./rig/gemini";
import { draftFor } from "./rig/handoff";
import { AppWindow } from "./rig/window";
import { newWorld } from "./rig/world";

const TAKING_OVER = "You are taking over from another session.";

/** A successor knows only what it is sent, so it finds the id and the digest there. */
const acknowledge: Move = ({ text }) => {
  const [, id, digest] = text.match(/"ack", id "(.+?)" and digest "(.+?)"/) ?? [];
  return mcp("handoff", { action: "ack", id, digest });
};

const leave = (text: string): Move => mcp("handoff", { action: "add", section: "unfinished", text });

test("work passes from Claude Code to Codex, and on to Gemini", async () => {
  const world = newWorld();
  const [claude, codex, gemini] = [
    await claudeDriver(world),
    await codexDriver(world),
    await geminiDriver(world),
  ];
  world.watchbill("init");
  const file = (name: string): string => join(world.repo, name);
  const begun = claude.scripts.add(
    write(file("basket.txt"), "By Claude Code\n"),
    mcp("log", { text: "The basket is done", goal: "Open the shop" }),
    leave("The till has no drawer."),
  );
  await Promise.all([claude.headless(begun.prompt).finished, codex.prepareLaunch?.()]);
  const window = await AppWindow.open(world);

  async function handOver(to: Driver, turn: Turn): Promise<string> {
    const source = world.sessions().at(-1);
    await window.click("button", "Handoffs");
    await window.click("button", "Draft a handoff");
    await window.click("menuitem", /shop \| MAIN/);
    await window.click("button", "Successor:");
    await window.click("menuitemradio", `A new ${to.name} session`);
    await window.click("button", "Approve rotation");
    await turn.request(turn.moves.length - 1);
    await expect.poll(() => world.sessions().at(-1)).toMatchObject({ harness: to.harness, status: "IDLE" });
    expect(world.sessions().at(-1)).toMatchObject({ role: "MAIN", predecessor: source?.id });
    return (await turn.request(0)).text;
  }

  const second = codex.scripts.on(
    TAKING_OVER,
    write(file("till.txt"), "Too early\n"),
    acknowledge,
    write(file("till.txt"), "By Codex\n"),
    leave("The sign is not painted."),
    say("The till has a drawer."),
  );
  expect(await handOver(codex, second)).toMatch(
    /WATCHBILL HANDOFF\n.*Open the shop.*The till has no drawer\./s,
  );
  expect(await second.result(0)).toContain("only read");

  const third = gemini.scripts.on(
    TAKING_OVER,
    acknowledge,
    write(file("sign.txt"), "By Gemini\n"),
    say("Open."),
  );
  const told = await handOver(gemini, third);
  expect(told).toMatch(
    /WATCHBILL HANDOFF\n.*Open the shop.*The till has a drawer\..*The sign is not painted\./s,
  );
  // The owner wrote to the first session only, and nothing that a harness or Watchbill wrote passes for theirs.
  const requests = [...told.matchAll(/^(WATCHBILL OWNER request .+)\n([\s\S]*?)\n\1 END$/gm)];
  expect(requests.map(([, , words]) => words)).toEqual([begun.prompt]);
  expect(["basket.txt", "till.txt", "sign.txt"].map((name) => readFileSync(file(name), "utf8"))).toEqual([
    "By Claude Code\n",
    "By Codex\n",
    "By Gemini\n",
  ]);
  expect(world.sessions()).toMatchObject([
    { harness: "claude", fence: { kind: "ARCHIVED" } },
    { harness: "codex", fence: { kind: "ARCHIVED" } },
    { harness: "gemini", fence: null },
  ]);
  await window.click("button", "Show the successor");
  await window.screenshot("relay");
});

test("Gemini, which escapes angle brackets in added context, still gets the owner's words as typed", async () => {
  const world = newWorld();
  const [, gemini] = [await claudeDriver(world), await geminiDriver(world)];
  world.watchbill("init");
  const source = new FakeAgent(world);
  await source.startTurn();
  const window = await AppWindow.open(world);
  await draftFor(window, source.threadId);
  await window.type("Your words: Goal", "Return Vec<String>.");
  await window.click("button", "Successor:");
  await window.click("menuitemradio", `A new ${gemini.name} session`);
  const turn = gemini.scripts.on(TAKING_OVER, say("Ending my turn."), acknowledge, say("Taken over."));
  await window.click("button", "Approve rotation");
  expect((await turn.request(0)).text).toContain("as soon as you end this turn");
  expect((await turn.request(1)).text).toMatch(/^WATCHBILL OWNER note \S+\nReturn Vec<String>\.$/m);
  await window.shows("Handed over");
});
