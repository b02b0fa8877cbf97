/** Backups, retention and removal in the real window, and a restore while it is open. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { until } from "./rig/until";
import { AppWindow } from "./rig/window";
import { newWorld } from "./rig/world";

test.each(["light", "dark"] as const)(
  "the owner backs up, removes a project's data, and restores it with the window open (%s)",
  async (theme) => {
    const world = newWorld();
    world.watchbill("init", "--harness", "claude");
    world.watchbill("log", "Worth keeping");
    const window = await AppWindow.open(world, { theme });
    await window.click("button", "Settings");
    await window.click("radio", "Storage");

    await window.click("radio", "30 days");
    await until("the setting", () => world.json<{ activity_days: number }>("retention").activity_days === 30);
    await window.click("button", "Back up now");
    await window.shows("Made by you");
    await window.screenshot(`storage-${theme}`);

    await window.click("button", "Remove data of");
    await window.shows("1 ledger line", "[role=dialog]");
    await window.screenshot(`storage-remove-${theme}`);
    await window.click("button", "Remove its data");
    await until("the first-run screen", async () => (await window.text(".shell")) === "");
    expect(existsSync(join(world.repo, ".watchbill/COORD.md"))).toBe(true);

    const [backup] = world.json<[{ path: string }]>("backups");
    world.watchbill("restore", backup.path);
    await window.click("button", "Ledger");
    await window.shows("Worth keeping");
  },
);
