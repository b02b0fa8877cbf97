import { expect, test } from "vitest";
import { connected } from "./rig/connected";
import { crowd } from "./rig/crowd";
import { FakeAgent } from "./rig/fake-agent";
import { until } from "./rig/until";
import { AppWindow, GRAPH_NODE } from "./rig/window";
import { newWorld } from "./rig/world";

test("Browse fills in the folder picked in the system's chooser", async () => {
  const world = newWorld();
  const window = await AppWindow.open(world);
  const xdotool = (...args: string[]): string =>
    world.run("env", [`DISPLAY=${window.desktop.env.DISPLAY}`, "xdotool", ...args]).trim();

  await window.click("button", "Browse");
  const findChooser = (): string => xdotool("search", "--onlyvisible", "--name", "Choose a project folder");
  const chooser = await until("the folder chooser", findChooser);
  xdotool("windowfocus", "--sync", chooser);

  // Home, then Open, which does nothing until the chooser has listed the folder.
  const picked = await until("a folder to be picked", async () => {
    xdotool("key", "alt+Home", "alt+o");
    return (await window.evaluate<string>("return document.querySelector('input').value")) || undefined;
  });
  expect(picked).toBe(world.home);
});

test("the owner renames a session and makes it MAIN, and the name stays", async () => {
  const { world } = await connected();
  const [first, second] = [new FakeAgent(world), new FakeAgent(world)];
  await first.startTurn();
  await second.startTurn();
  const window = await AppWindow.open(world);

  await window.click("button", /AGENT-2/);
  await window.click("button", "Rename");
  await window.type("Title", "Payments");
  await window.click("button", "Save");
  await window.shows("Payments", GRAPH_NODE);
  await window.click("tab", "Details");
  await window.click("button", "Make MAIN");

  await expect.poll(() => world.session(second.threadId)).toMatchObject({ role: "MAIN", title: "Payments" });
  expect(world.session(first.threadId)?.title).not.toContain("MAIN");
});

test("the graph shows a kill that no hook announced", async () => {
  const { world } = await connected();
  const agent = new FakeAgent(world);
  await agent.startTurn();
  const window = await AppWindow.open(world);
  await window.shows("MAIN", `${GRAPH_NODE} [data-status=ACTIVE]`);

  await agent.kill();
  await expect.poll(() => window.text(`${GRAPH_NODE} [data-status=CLOSED]`)).toMatch(/killed/i);
});

test("in a crowd, whose sessions are looked at in turns, the last one's kill shows too", async () => {
  const { world } = await connected();
  const [others, last] = [new FakeAgent(world), new FakeAgent(world)];
  for (let index = 0; index < 44; index++) {
    await others.hook("SessionStart", { source: "startup", session_id: `thread-${index}` });
  }
  await last.startTurn();
  const window = await AppWindow.open(world);
  await window.shows("45 live");

  await last.kill();
  await window.shows("44 live");
});

test("nodes stay put as sessions arrive", async () => {
  const world = newWorld();
  await crowd(world, 6);
  const window = await AppWindow.open(world);
  const places = (): Promise<Record<string, string>> =>
    window.evaluate(`return Object.fromEntries([...document.querySelectorAll("[data-session-id]")]
      .map((node) => [node.dataset.sessionId, node.closest("${GRAPH_NODE}").style.transform]))`);
  await expect.poll(async () => Object.keys(await places())).toHaveLength(6);
  const before = await places();

  await new FakeAgent(world).startTurn();
  await expect.poll(async () => Object.keys(await places())).toHaveLength(7);
  expect(await places()).toMatchObject(before);
});

test("an entry written in the Ledger is in the next packet", async () => {
  const { world } = await connected();
  const window = await AppWindow.open(world);
  await window.click("button", "Ledger");
  await window.type("New entry", "Freeze the schema until Friday");
  await window.click("button", "Add entry");

  await window.shows("Freeze the schema until Friday", "[aria-label=Entries]");
  expect(world.watchbill("packet")).toContain("Freeze the schema until Friday");
});
