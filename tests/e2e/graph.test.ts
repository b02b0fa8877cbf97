import { join } from "node:path";
import { expect, test } from "vitest";
import { expectAccessible } from "./rig/axe";
import { FakeAgent } from "./rig/fake-agent";
import { AppWindow, EDGE_LABEL, GRAPH_NODE } from "./rig/window";
import { newWorld, type SessionRow, type World } from "./rig/world";

const SUMMARY = "[aria-label=Summary]";
const SELECTED = ".session-node[aria-current=true]";

/** As drawn: every edge that passes through a node, label that covers one, and title or status that is cut short. */
const FAULTS = `
  const all = (selector) => [...document.querySelectorAll(selector)];
  const nodes = all("${GRAPH_NODE}").map((node) => node.getBoundingClientRect());
  const hits = ({ left, right, top, bottom }) => nodes.some((box) =>
    right > box.left + 1 && left < box.right - 1 && bottom > box.top + 1 && top < box.bottom - 1);
  const crosses = (path) => Array.from({ length: path.getTotalLength() / 4 }, (_, step) => {
    const { x, y } = path.getPointAtLength(step * 4);
    return new DOMPoint(x, y).matrixTransform(path.getScreenCTM());
  }).some(({ x, y }) => hits({ left: x, right: x, top: y, bottom: y }));
  const isCut = (it) => it.scrollWidth > it.clientWidth || it.scrollHeight > it.clientHeight + 1;
  return [
    ...all(".react-flow__edge-path").filter(crosses).map((path) => path.parentNode.ariaLabel),
    ...all("${EDGE_LABEL}").filter((label) => hits(label.getBoundingClientRect())).map((it) => it.innerText),
    ...all(".session-node strong, .session-node-state, .project-heading h2").filter(isCut).map((it) => it.innerText),
    ...nodes.filter((box) => box.right > innerWidth).map(() => "a node is past the window's edge"),
  ];`;

/** Whether a session's node is the selected one and all in view, with its project's name, and what the inspector's head cuts short. */
const BESIDE_INSPECTOR = `
  const node = document.querySelector("${SELECTED}");
  const [box, view, name] = ["${SELECTED}", ".react-flow", ".project-heading h2"]
    .map((it) => document.querySelector(it).getBoundingClientRect());
  return {
    isWhole: node.dataset.sessionId === arguments[0]
      && box.left >= view.left && box.right <= view.right && box.top >= view.top && box.bottom <= view.bottom,
    isNamed: name.left >= view.left && name.right <= view.right,
    cut: [...document.querySelectorAll(".inspector h2, .inspector-line")]
      .filter((it) => it.scrollWidth > it.clientWidth).map((it) => it.innerText),
  };`;

function places(window: AppWindow, selector: string): Promise<Record<string, { x: number; y: number }>> {
  return window.evaluate(
    `return Object.fromEntries([...document.querySelectorAll(arguments[0])].map((node) => {
      const { x, y } = node.getBoundingClientRect();
      return [node.dataset.sessionId, { x, y }];
    }))`,
    selector,
  );
}

function project(world: World, path: string): string {
  const repo = world.addRepository(path);
  world.run("watchbill", ["init", "--harness", "claude"], repo);
  return repo;
}

test("30 unnamed sessions, a long project name and two projects of one name read in the smallest window", async () => {
  const world = newWorld();
  const gateway = project(world, "payments-api-gateway");
  const namesakes = [project(world, "work/api"), project(world, "personal/api")];
  const agents: FakeAgent[] = [];
  for (const repo of [...Array<string>(24).fill(gateway), ...namesakes, ...namesakes, ...namesakes]) {
    const agent = new FakeAgent(world, repo);
    await agent.hook("SessionStart", { source: "startup" });
    agents.push(agent);
  }
  const rows: SessionRow[] = [gateway, ...namesakes].flatMap((repo) =>
    JSON.parse(world.run("watchbill", ["sessions", "--json"], repo)),
  );
  const ids = agents.map(({ threadId }) => rows.find((row) => row.thread_id === threadId)?.id ?? "");
  const talks = [
    [3, 20],
    [3, 9],
    [9, 14],
    [20, 14],
    [4, 23],
    [23, 5],
    [5, 4],
    [1, 22],
    [24, 28],
  ] as const;
  async function message(from: number, to: number): Promise<void> {
    await agents[from]?.watchbill("message", ids[to] ?? "", "Is the key reused?", "--reason", "We share it");
  }
  for (const [from, to] of talks) await message(from, to);
  await agents[9]?.startLane({ type: "Explore", description: "Find the retries", brief: "Look in src." });
  for (const agent of agents.slice(0, 3)) await agent.hook("SessionEnd", { reason: "other" });

  const window = await AppWindow.open(world);
  await window.resize(1024, 640);
  await window.shows("21 live");
  await expect.poll(() => window.evaluate(FAULTS)).toEqual([]);
  await window.screenshot("graph-crowded");
  const lines = async (selector: string): Promise<string[]> => (await window.text(selector)).split("\n");
  expect(await lines(".project-heading h2")).toEqual(
    expect.arrayContaining(["payments-api-gateway", "work/api", "personal/api"]),
  );
  expect(await lines(".session-node strong")).toHaveLength(30);
  expect(await lines(EDGE_LABEL)).toHaveLength(talks.length);
  const before = await places(window, ".session-node:not([data-status=CLOSED])");
  const closed = Object.values(await places(window, ".session-node[data-status=CLOSED]"));
  expect(closed).toHaveLength(3);
  const lowest = Math.max(...ids.slice(3, 24).map((id) => before[id]?.y ?? Number.NaN));
  expect(Math.min(...closed.map(({ y }) => y))).toBeGreaterThanOrEqual(lowest);
  expect(before[ids[9] ?? ""]?.x).toBeGreaterThan(before[ids[3] ?? ""]?.x ?? Number.NaN);

  await message(3, 19);
  await message(18, 9);
  await new FakeAgent(world, gateway).hook("SessionStart", { source: "startup" });
  await window.shows("22 live");
  await expect.poll(() => lines(EDGE_LABEL)).toHaveLength(talks.length + 2);
  expect(await places(window, ".session-node")).toMatchObject(before);
  expect(await window.evaluate(FAULTS)).toEqual([]);

  for (const id of [ids[3], ids[14]]) {
    await window.evaluate("document.querySelector(arguments[0]).click()", `[data-session-id="${id}"]`);
    await window.shows("payments-api-gateway", ".inspector h2");
    await expect
      .poll(() => window.evaluate(BESIDE_INSPECTOR, id))
      .toEqual({ isWhole: true, isNamed: true, cut: [] });
    await window.screenshot(`graph-crowded-inspector-${ids.indexOf(id ?? "")}`);
  }
  await expectAccessible(window, "a crowded graph beside the inspector");
  await window.click("button", "Close the inspector");
  await expect.poll(() => window.evaluate(FAULTS)).toEqual([]);
  await window.click("button", /out of view/);
  await window.screenshot("graph-crowded-whole");
});

test("a node and a row say what was asked, said and changed, and one key steps through the unread", async () => {
  const world = newWorld();
  const repo = project(world, "payments-api-gateway");
  const [retry, faq, plan] = [
    new FakeAgent(world, repo),
    new FakeAgent(world, repo),
    new FakeAgent(world, repo),
  ];
  const window = await AppWindow.open(world, { theme: "dark" });
  await window.resize(1024, 640);

  await retry.startTurn("Retry a login when the provider answers 503");
  const write = { file_path: join(repo, "retry.txt"), content: "one\ntwo\nthree\n" };
  const call = { tool_name: "Write", tool_input: write, tool_use_id: "toolu_write" };
  await retry.hook("PreToolUse", call);
  world.write(write.file_path, write.content);
  await retry.hook("PostToolUse", call);
  await retry.stop();
  // As in Claude Code, whose transcript can lag behind its hooks.
  retry.said("assistant", "It now tries twice, and then gives up.");
  await window.shows("It now tries twice, and then gives up.", GRAPH_NODE);
  await faq.startTurn("Mend the FAQ");
  faq.said("assistant", "The <b>links</b> are mended.");
  await faq.stop();
  await plan.startTurn("Plan the checkout");

  await window.shows(/2 unread\s+1 working/, SUMMARY);
  await window.shows(
    /Retry a login when the provider answers 503.*Done, unread.*MAIN\s+main\s+Claude Code\s+\+3/s,
    GRAPH_NODE,
  );
  await window.shows("The <b>links</b> are mended.", GRAPH_NODE);
  expect(await window.text(GRAPH_NODE)).not.toMatch(/Health|Context|Writing/);
  expect(await window.evaluate(FAULTS)).toEqual([]);
  await window.screenshot("graph-work-dark");
  await expectAccessible(window, "unread sessions in the graph");
  await window.click("radio", "List");
  await window.shows(/Retry a login.*MAIN.*\+3.*tries twice.*Done, unread/s, "tr");
  await window.screenshot("list-work-dark");
  await expectAccessible(window, "unread sessions in the list");
  await window.click("radio", "Graph");

  await window.press("u");
  await window.shows("Retry a login", SELECTED);
  await window.shows("Retry a login", "[aria-label=Inspector] h2");
  await window.shows("1 unread", SUMMARY);
  await window.press("u");
  await window.shows("Mend the FAQ", SELECTED);
  await window.shows(/^1 working\s+2 idle\s*$/, SUMMARY);
});
