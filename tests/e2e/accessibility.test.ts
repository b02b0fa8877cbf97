import { expect, test } from "vitest";
import { expectAccessible, faults } from "./rig/axe";
import { Claude } from "./rig/claude";
import { Commands } from "./rig/commands";
import { startDemo, tourDemo, tourScreens } from "./rig/tour";
import { AppWindow } from "./rig/window";
import { newWorld } from "./rig/world";

test.for(["light", "dark"] as const)("axe finds no serious fault in the %s window", async (theme) => {
  const world = newWorld();
  await Claude.install(world);
  const window = await AppWindow.open(world, { theme });
  expect(await window.evaluate("return matchMedia('(prefers-color-scheme: dark)').matches")).toBe(
    theme === "dark",
  );
  // The smaller window has more that scrolls, which the keyboard must reach.
  if (theme === "dark") await window.resize(1024, 640);
  const commands = await Commands.of(window);
  async function check(name: string): Promise<void> {
    await commands.answered();
    await expectAccessible(window, name);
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
