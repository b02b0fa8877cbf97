import { setTimeout as pause } from "node:timers/promises";
import { expect, test } from "vitest";
import { Desktop } from "../../e2e/rig/desktop";
import { busy } from "./estates";
import { Figures, print } from "./figures";
import { idleShare, sum, watch } from "./watched";

const SESSIONS = 100;
const ROUNDS = 7;
const SETTLING_MS = 1000;

test("start and memory, against an empty Tauri window", async () => {
  const { world } = await busy(SESSIONS);
  const desktop = await Desktop.start(world);
  const [time, memory] = [new Figures("ms"), new Figures("MiB")];
  const windows = { empty: "examples/empty-window", Watchbill: "watchbill-desktop" };
  // One is open at a time, since two would share their libraries' pages. The first round fills the caches.
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [name, program] of Object.entries(windows)) {
      const watched = await watch(world, program, desktop);
      await pause(SETTLING_MS);
      if (round > 0) {
        time.record(`${name}: start`, watched.startMs);
        time.record(`${name}: before the page loads`, watched.beforePageMs);
        const sizes = watched.memory();
        memory.record(`${name}: memory`, sum(sizes.values()));
        for (const [process, size] of sizes) memory.record(`${name}: ${process}`, size);
      }
      const text = await watched.window.text();
      expect(text).toMatch(name === "empty" ? /^Empty$/ : new RegExp(`${SESSIONS} live.*cargo test`, "s"));
      await watched.window.close();
    }
  }
  time.print();
  memory.print();
  // The goal is 1.5. docs/performance.md shows why it is out of reach.
  time.mustBeWithin(2, "Watchbill: start", "empty: start");
  memory.mustBeWithin(1.5, "Watchbill: memory", "empty: memory");
});

test("the idle window's share of a core", async () => {
  const { world, runs } = await busy(SESSIONS);
  const watched = await watch(world);
  const share = await idleShare(watched);
  print(`Idle, with ${SESSIONS} live sessions`, `${share.toFixed(2)}% of a core; target under 1%`);

  // A window that had hung would be idle too.
  await runs(0, "cargo test awake");
  await watched.window.shows("cargo test awake");
  expect(share).toBeLessThan(1);
});
