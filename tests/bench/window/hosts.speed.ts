import { setTimeout as pause } from "node:timers/promises";
import { expect, test } from "vitest";
import { FarHost } from "../../e2e/rig/host";
import type { AppWindow } from "../../e2e/rig/window";
import { type Busy, busy } from "./estates";
import { Figures, print } from "./figures";
import { OPEN, reload, timeEvent } from "./painting";
import { idleShare, watch } from "./watched";

const HOSTS = Number(process.env.BENCH_HOSTS ?? 20);
const SESSIONS = 50;
const DELAY_MS = 100;
const EVENTS = 20;
const OPENINGS = 5;
/** Longer than an event's journey and all that follows it, so that none is timed behind the last. */
const QUIET_MS = 800;
const ROUND_TRIP = "A round trip";
/** What to click, and what must then be shown. */
const SCREENS: Record<string, [string, RegExp]> = {
  "A conversation": [".session-node", /Reply|reply/],
  Inbox: ["nav [aria-label=Inbox]", /Nothing/],
  Tasks: ["nav [aria-label=Tasks]", /task/],
  Handoffs: ["nav [aria-label=Handoffs]", /handoff/],
  Peers: ["nav [aria-label=Peers]", /shop . (MAIN|AGENT)/],
  Ledger: ["nav [aria-label=Ledger]", /Finished a step/],
  Settings: ["nav [aria-label=Settings]", /shop/],
};

/** The least that a host can be asked, timed in the page. */
function roundTrip(window: AppWindow, project: string | undefined): Promise<number> {
  return window.evaluate(
    `const began = performance.now();
    return window.__TAURI_INTERNALS__.invoke("tryout", { project: arguments[0] }).then(() => performance.now() - began)`,
    project,
  );
}

async function openEach(window: AppWindow, project: RegExp): Promise<Map<string, number>> {
  await reload(window);
  await window.click("button", "Project:");
  await window.click("menuitemradio", project);
  // The page is still fetching the other screens' code.
  await pause(1500);
  const times = new Map<string, number>();
  for (const [screen, [selector, shown]] of Object.entries(SCREENS)) {
    times.set(screen, await window.evaluate(OPEN, selector));
    expect(await window.text(".page-body")).toMatch(shown);
  }
  return times;
}

test(`${HOSTS} hosts of ${SESSIONS} sessions, ${DELAY_MS} ms away`, { timeout: 1_200_000 }, async () => {
  // With one session here, the first host's are in view too.
  const here = await busy(1);
  const [others, hosts]: [Busy[], FarHost[]] = [[], []];
  for (let number = 1; number <= HOSTS; number++) {
    const far = await busy(SESSIONS);
    others.push(far);
    hosts.push(await FarHost.start(here.world, far.world, { name: `box${number}`, delayMs: DELAY_MS }));
  }
  const [there] = others;
  if (!there) throw new Error("BENCH_HOSTS must be 1 or more");
  for (const { world } of [here, there]) world.watchbill("log", "Finished a step");
  const watched = await watch(here.world);
  const { window } = watched;
  for (const host of hosts) await host.addTo(window);
  await window.shows(`${HOSTS * SESSIONS + 1} working`, ".summary");
  const { projects } = (await window.call("overview", {})) as { projects: Array<{ id: string }> };
  const project = projects.find(({ id }) => id.endsWith("@box1"))?.id;

  const idle = await idleShare(watched);
  print(`Idle, with ${HOSTS} hosts`, `${idle.toFixed(2)}% of a core; target under 2%`);
  expect.soft(idle).toBeLessThan(2);

  const figures = new Figures("ms");
  for (let round = 0; round < EVENTS; round++) {
    const local = await timeEvent(window, here, 0, `cargo test here_${round}_`, QUIET_MS);
    const remote = await timeEvent(window, there, 0, `cargo test there_${round}_`, QUIET_MS);
    figures.record("An event here, to its frame", local.painted);
    figures.record("An event on a host, to its frame", remote.painted);
    figures.record("An event, added by a host", remote.painted - local.painted);
    figures.record(ROUND_TRIP, await roundTrip(window, project));
  }
  for (let round = 0; round < OPENINGS; round++) {
    const [local, remote] = [await openEach(window, /^shop$/), await openEach(window, /^shop on box1$/)];
    for (const [screen, time] of remote) {
      figures.record(`${screen}, of a host's project`, time);
      figures.record(`${screen}, added by a host`, time - (local.get(screen) ?? 0));
    }
  }
  figures.print();
  figures.mustBeWithin(1, "An event, added by a host", ROUND_TRIP);
  for (const screen of Object.keys(SCREENS))
    figures.mustBeWithin(2, `${screen}, added by a host`, ROUND_TRIP);
});
