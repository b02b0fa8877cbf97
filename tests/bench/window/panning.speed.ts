import { setTimeout as pause } from "node:timers/promises";
import { expect, test } from "vitest";
import { busy } from "./estates";
import { Figures, percentile, print } from "./figures";
import { watch } from "./watched";

const NODES = 200;
const ROUNDS = 3;
const EVENT_EVERY_MS = 50;

/** Turns the wheel at each frame, down and then back. Gives the frames' lengths, and how far the graph went. */
const PAN = `return (async () => {
  const frame = () => new Promise(requestAnimationFrame), lengths = [];
  const top = () => new DOMMatrix(document.querySelector(".react-flow__viewport").style.transform).f;
  let last = await frame(), farthest = 0;
  for (const start = last; last - start < 3000; ) {
    const turn = { deltaY: last - start < 1500 ? 40 : -40, bubbles: true, cancelable: true, view: window };
    document.querySelector(".react-flow__pane").dispatchEvent(new WheelEvent("wheel", turn));
    const now = await frame();
    lengths.push(now - last);
    last = now;
    farthest = Math.max(farthest, -top());
  }
  return { lengths, farthest };
})()`;

test("panning 200 nodes as events arrive", async () => {
  const { world, runs } = await busy(NODES);
  const { window } = await watch(world);
  const figures = new Figures("ms");
  const frames = { "no events": [] as number[], "20 events a second": [] as number[] };
  let sent = 0;
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, all] of Object.entries(frames)) {
      let isPanning = true;
      const panned = window.evaluate<{ lengths: number[]; farthest: number }>(PAN).finally(() => {
        isPanning = false;
      });
      while (isPanning && name !== "no events") {
        sent++;
        await Promise.all([runs(sent % NODES, `cargo test step_${sent}_`), pause(EVENT_EVERY_MS)]);
      }
      const { lengths, farthest } = await panned;
      expect(farthest).toBeGreaterThan(40);
      all.push(...lengths);
      for (const length of lengths) figures.record(`A frame, ${name}`, length);
      await pause(500);
    }
  }
  const inView = Number(/AGENT-(\d+)/.exec(await window.text(".session-node"))?.[1]);
  await runs(inView, "cargo test last");
  await window.shows("cargo test last");
  figures.print();
  for (const [name, all] of Object.entries(frames))
    print(`A frame, ${name}`, `p95 ${percentile(all, 95)} ms`);
  figures.mustBeWithin(1.5, "A frame, 20 events a second", "A frame, no events");
});
