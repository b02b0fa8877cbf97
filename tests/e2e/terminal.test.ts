/** The window's terminal, through tmux, with each real agent CLI. */
import { setTimeout as pause } from "node:timers/promises";
import { expect, test } from "vitest";
import { say } from "./rig/driver";
import { DRIVERS } from "./rig/drivers";
import { AFTER_PASTE_MS } from "./rig/terminal";
import { until } from "./rig/until";
import { AppWindow, Key, SCREEN } from "./rig/window";
import { newWorld } from "./rig/world";

const SHIFT = "\uE008";

test.each(Object.entries(DRIVERS))(
  "in %s, Shift+Enter adds a line and Enter sends both",
  async (harness, install) => {
    const world = newWorld();
    const driver = await install(world);
    world.watchbill("init", "--harness", harness);
    await driver.prepareLaunch?.();
    const greeting = driver.scripts.add(say("Standing by."));
    const window = await AppWindow.open(world);
    await window.click("button", "New session");
    await window.type("Model", driver.model);
    await window.type("Prompt", greeting.prompt);
    await window.click("button", "Start session");
    await greeting.request(0);
    await window.click("tab", "Terminal");
    await window.shows("Standing by.", SCREEN);
    await until("its turn to end", () => world.sessions().find(({ status }) => status === "IDLE"));

    const turn = driver.scripts.add(say("Heard both."));
    /** The pause keeps the next key from counting as pasted, when even a plain Enter only breaks the line. */
    async function typeLine(line: string): Promise<void> {
      await window.typeInTerminal(line);
      await window.shows(line, SCREEN);
      await pause(AFTER_PASTE_MS);
    }
    await typeLine("first line");
    await window.press(SHIFT, Key.Enter);
    await typeLine(turn.prompt);
    await window.typeInTerminal(Key.Enter);
    expect((await turn.request(0)).prompts).toContain(`first line\n${turn.prompt}`);
  },
);
