/** axe, run in the real window. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect } from "vitest";
import type { AppWindow } from "./window";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** The serious and critical faults of what is in the window, one line for each element. */
export async function faults(window: AppWindow): Promise<string[]> {
  if (await window.evaluate("return !window.axe")) await window.evaluate(AXE);
  // A colour that is still fading in would be measured as too faint.
  return window.evaluate(`
    for (const animation of document.getAnimations()) {
      if (animation.effect.getComputedTiming().endTime < Infinity) animation.finish();
    }
    return axe.run({ resultTypes: ["violations"], preload: false }).then(({ violations }) => violations
      .flatMap(({ id, nodes }) => nodes
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .map(({ target, failureSummary }) => id + " at " + target + ": " + failureSummary)));`);
}

/** A fault fails the test but lets it go on, so that one run lists them all. */
export async function expectAccessible(window: AppWindow, view: string): Promise<void> {
  expect.soft(await faults(window), view).toEqual([]);
}
