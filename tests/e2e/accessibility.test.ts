import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { Claude } from "./rig/claude";
import { Commands } from "./rig/commands";
import { startDemo, tourDemo, tourScreens } from "./rig/tour";
import { AppWindow } from "./rig/window";
import { newWorld } from "./rig/world";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** The serious and critical faults of what is in the window, one line for each element. */
function faults(window: AppWindow): Promise<string[]> {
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

test.for(["light", "dark"] as const)("axe finds no serious fault in the %s window", async (theme) => {
  const world = newWorld();
  await Claude.install(world);
  const window = await AppWindow.open(world, { theme });
  expect(await window.evaluate("return matchMedia('(prefers-color-scheme: dark)').matches")).toBe(
    theme === "dark",
  );
  // The smaller window has more that scrolls, which the keyboard must reach.
  if (theme === "dark") await window.resize(1024, 640);
  await window.evaluate(AXE);
  const commands = await Commands.of(window);
  async function check(name: string): Promise<void> {
    await commands.answered();
    expect.soft(await faults(window), name).toEqual([]);
  }

  await window.type("Project folder", world.repo);
  await window.shows("PreToolUse");
  await check("first run");
  await startDemo(window);
  await tourScreens(window, check);
  await tourDemo(window, check);

  // The same check does see faults: here, a nameless button and text that is too faint.
  await window.evaluate(`document.querySelector(".sidebar nav").insertAdjacentHTML("beforeend",
    '<button style="height: 30px"></button><p style="color: var(--line-strong)">Faint words</p>')`);
  expect((await faults(window)).map((fault) => fault.split(" ")[0])).toEqual([
    "button-name",
    "color-contrast",
  ]);
});
