import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claudeDriver } from "./rig/claude-driver";
import { type Driver, type Move, mcp, say, shell, write } from "./rig/driver";
import { everyDriver } from "./rig/drivers";
import { FakeAgent } from "./rig/fake-agent";
import { geminiDriver } from "./rig/gemini";
import { draftFor, TAKING_OVER } from "./rig/handoff";
import { until } from "./rig/until";
import { AppWindow } from "./rig/window";
import { newWorld } from "./rig/world";

const INSTRUCTION = `Open the shop, and don't touch "prices.csv" & $HOME.\n\tÀ bientôt: keep it under 50%.`;

/** A successor knows only what it is sent, so it finds the id and the digest there. */
const acknowledge: Move = ({ text }) => {
  const [, id, digest] = text.match(/"ack", id "(.+?)" and digest "(.+?)"/) ?? [];
  return mcp("handoff", { action: "ack", id, digest });
};

const leave = (text: string): Move => mcp("handoff", { action: "add", section: "unfinished", text });

test("work passes through all six CLIs, and the owner's first instruction stays word for word", async () => {
  const world = newWorld();
  const [first, ...heirs] = (await everyDriver(world)) as [Driver, ...Driver[]];
  world.watchbill("init");
  const file = ({ harness }: Driver): string => join(world.repo, `${harness}.txt`);
  const begun = first.scripts.on(
    INSTRUCTION,
    write(file(first), `${first.name}\n`),
    mcp("log", { text: "The basket is done", goal: "Open the shop" }),
    leave(`Left by ${first.name}.`),
    say(`${first.name} has done its part.`),
  );
  await first.headless(begun.prompt).finished;
  for (const heir of heirs) await heir.prepareLaunch?.();
  const window = await AppWindow.open(world);

  let before = first;
  for (const heir of heirs) {
    const turn = heir.scripts.on(
      TAKING_OVER,
      write(file(heir), "Too early"),
      acknowledge,
      write(file(heir), `${heir.name}\n`),
      leave(`Left by ${heir.name}.`),
      say(`${heir.name} has done its part.`),
    );
    const source = world.sessions().at(-1);
    await window.click("button", "Handoffs");
    await window.click("button", "Draft a handoff");
    await window.click("menuitem", /shop \| MAIN/);
    await window.click("button", "Successor:");
    await window.click("menuitemradio", `A new ${heir.name} session`);
    await window.click("button", "Approve rotation");
    expect(await turn.result(0), heir.name).toContain("only read");
    await turn.request(4);
    await expect.poll(() => world.sessions().at(-1)).toMatchObject({ harness: heir.harness, status: "IDLE" });
    expect(world.sessions().at(-1)).toMatchObject({ role: "MAIN", predecessor: source?.id });

    const { text: told } = await turn.request(0);
    const [, handoff] = told.match(/WATCHBILL HANDOFF\n(.*)/s) ?? [];
    for (const part of ["Open the shop", `${before.name} has done its part.`, `Left by ${before.name}.`]) {
      expect(handoff, heir.name).toContain(part);
    }
    // The owner wrote to the first session only, and nothing that a harness or Watchbill wrote passes for theirs.
    const requests = [...told.matchAll(/^(WATCHBILL OWNER request .+)\n([\s\S]*?)\n\1 END$/gm)];
    expect(
      requests.map(([, , words]) => words),
      heir.name,
    ).toEqual([INSTRUCTION]);
    before = heir;
  }

  const all = [first, ...heirs];
  expect(all.map((driver) => readFileSync(file(driver), "utf8"))).toEqual(all.map(({ name }) => `${name}\n`));
  expect(world.sessions()).toMatchObject(
    all.map((driver) => ({
      harness: driver.harness,
      fence: driver === before ? null : { kind: "ARCHIVED" },
    })),
  );
  await window.click("button", "Show the successor");
  await window.screenshot("relay");
});

test("six CLIs at work together each message the next, and each message arrives once", async () => {
  const world = newWorld();
  const drivers = await everyDriver(world);
  world.watchbill("init");
  const working = () => world.sessions().filter(({ status }) => status === "ACTIVE");
  const sent = () => world.json<Array<{ state: string }>>("messages").map(({ state }) => state);
  const turns = drivers.map((driver, index) => {
    const { harness } = drivers[(index + 1) % drivers.length] ?? driver;
    return driver.scripts.add(
      async () => {
        await until("all to be at work", () => working().length === drivers.length, 120_000);
        const id = working().find((session) => session.harness === harness)?.id;
        return mcp("message", { id, reason: "We share the till", text: `Greetings from ${driver.name}.` });
      },
      () => until("all to have sent theirs", () => sent().length === drivers.length).then(() => shell("ls")),
      say("Heard."),
    );
  });
  await Promise.all(drivers.map((driver, index) => driver.headless(turns[index]?.prompt ?? "").finished));
  for (const [index, turn] of turns.entries()) {
    const { text } = await turn.request(2);
    expect(text.split(`Greetings from ${drivers.at(index - 1)?.name}.`), drivers[index]?.name).toHaveLength(
      2,
    );
  }
  expect(sent()).toEqual(drivers.map(() => "DELIVERED"));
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
