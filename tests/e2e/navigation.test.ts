/** The window keeps what the owner chose, and goes where they meant. */
import { expect, test } from "vitest";
import { draftIsOnDisk } from "./rig/drafts";
import { FakeAgent } from "./rig/fake-agent";
import { AppWindow, GRAPH_NODE, Key } from "./rig/window";
import { newWorld, type World } from "./rig/world";

const SWITCHER = ".project-switcher";

/** `shop` and `till`, with a session in each. */
async function twoProjects(): Promise<{ world: World; till: string; agents: FakeAgent[] }> {
  const world = newWorld();
  const till = world.addRepository("till");
  for (const folder of [world.repo, till]) world.run("watchbill", ["init", "--harness", "claude"], folder);
  const agents = [new FakeAgent(world), new FakeAgent(world, till)];
  for (const agent of agents) await agent.startTurn();
  return { world, till, agents };
}

async function choose(window: AppWindow, typed: string, row: RegExp): Promise<void> {
  await window.press(Key.Control, "k");
  await window.shows("Screens", ".palette");
  for (const key of typed) await window.press(key);
  await window.shows(row, ".palette [data-selected=true]");
  await window.press(Key.Enter);
  await window.shows(/^$/, ".palette");
}

test("the chosen project stays from screen to screen, and all come back into view when it is forgotten", async () => {
  const { world, till, agents } = await twoProjects();
  const window = await AppWindow.open(world);
  await window.click("button", "Ledger");
  await window.click("button", "Ledger of shop");
  await window.click("menuitemradio", "till");
  await window.click("button", "Settings");
  await window.click("radio", "Policy");
  await window.shows("till", ".project-choice");
  await window.click("button", "Ledger");
  await window.shows("till", ".project-choice");

  await choose(window, "till", /^till/);
  await window.click("button", "Peers");
  await window.click("button", /till . MAIN/);
  await window.click("button", "Show it among the sessions");
  await window.shows(/\S/, "aside.inspector");
  expect(await window.text(SWITCHER)).toContain("till");

  await agents[1]?.kill();
  world.watchbill("forget", till, "--yes");
  await window.shows("shop", SWITCHER);
  await window.shows(/\S/, GRAPH_NODE);
  await window.click("button", "Ledger");
  await window.type("New entry", "There is a ledger to write in");
});

test("the palette takes a project's name for the project, and shows a peer that a filter hides", async () => {
  const { world, agents } = await twoProjects();
  const state = JSON.stringify({ work: { tags: ["auth"] } });
  await agents[0]?.watchbill("publish", "--subject", "Retry a failed login", "--state", state);
  const window = await AppWindow.open(world);
  await choose(window, "shop main", /Working/);
  await choose(window, "watch only shop", /Set to Watch only\s+shop\s*$/);
  await window.shows(/shop.*Watch only/s, ".banners");
  expect(world.sessions()).toMatchObject([{ watch_only: false }]);

  await window.click("button", "Peers");
  await window.type("Search", "login retry #auth");
  await window.shows("1 of 2 sessions matches", ".peers-coverage");
  await window.shows("Retry a failed login", ".peer-row");
  expect(await window.text(".peers-none")).toBe("");
  await choose(window, "among peers till", /Show among peers/);
  await window.shows("till | MAIN", "[aria-label=Snapshot] h2");
});

test("a draft keeps its kind with its words, across screens and a restart", async () => {
  const world = newWorld();
  world.watchbill("init", "--harness", "claude");
  let window = await AppWindow.open(world);
  const kind = async (from: string, to: string): Promise<void> => {
    await window.click("button", `Kind: ${from}`);
    await window.click("menuitemradio", to);
  };
  await window.click("button", "Ledger");
  await kind("Note", "Ship");
  await window.type("New entry", "Prices are in cents");
  await window.click("radio", "Records");
  await kind("Decision", "Finding");
  await window.type("New record", "The bank times out");
  await window.click("radio", "Timeline");
  await window.shows("Ship", ".composer");

  await draftIsOnDisk(world, "The bank times out");
  await window.close();
  window = await AppWindow.open(world, { desktop: window.desktop });
  await window.click("button", "Ledger");
  await window.shows("Ship", ".composer");
  await window.click("radio", "Records");
  await window.click("button", "Add record");
  await expect
    .poll(() => world.json("record", "list"))
    .toMatchObject([{ kind: "finding", text: "The bank times out" }]);
});
