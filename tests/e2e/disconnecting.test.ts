/** Disconnecting a project in the real window, connecting it again, and Repair with a folder gone. */
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FakeAgent } from "./rig/fake-agent";
import { until } from "./rig/until";
import { AppWindow } from "./rig/window";
import { newWorld } from "./rig/world";

const NAME = "payments-api-gateway-reconciliation-and-settlement-service";
const PUSH = { tool_name: "Bash", tool_input: { command: "git push --mirror --force" } };

test.each(["light", "dark"] as const)(
  "the owner disconnects a project, and brings it back (%s)",
  async (theme) => {
    const world = newWorld();
    const repo = world.addRepository(NAME);
    const inRepo = (...args: string[]): string => world.run("watchbill", args, repo);
    world.watchbill("init", "--harness", "claude");
    inRepo("init", "--harness", "claude");
    inRepo("log", "Worth keeping");
    const agent = new FakeAgent(world, repo);
    await agent.hook("SessionStart", { source: "startup" });
    const window = await AppWindow.open(world, { theme });
    await window.resize(1024, 640);
    await window.click("button", "Settings");

    await window.click("button", `Disconnect ${NAME}`);
    await window.shows("1 session will go on unwatched", "[role=dialog]");
    await window.screenshot(`disconnect-asks-${theme}`);
    await window.click("button", /^Disconnect$/);
    await window.shows("Its data is kept");
    expect(await agent.hook("PreToolUse", PUSH)).toEqual({});
    await window.screenshot(`disconnect-settings-${theme}`);

    await window.click("button", "Project:");
    await window.click("menuitemradio", NAME);
    await window.click("button", "Sessions");
    await window.shows(`${NAME} is disconnected`);
    await window.screenshot(`disconnect-banner-${theme}`);
    await window.click("button", "Connect again");
    await until("the banner to go", async () => !(await window.text()).includes("is disconnected"));
    await agent.hook("UserPromptSubmit", { prompt: "Go on" });
    expect(JSON.parse(inRepo("sessions", "--json"))).toMatchObject([{ status: "ACTIVE" }]);
    expect(inRepo("ledger")).toContain("Worth keeping");
  },
);

test("Repair mends the hooks though the first project's folder is gone", async () => {
  const world = newWorld();
  const gone = world.addRepository("gone");
  world.run("watchbill", ["init", "--harness", "claude"], gone);
  world.watchbill("init", "--harness", "claude");
  const hooks = join(world.home, ".claude/settings.json");
  rmSync(gone, { recursive: true });
  rmSync(hooks);
  const window = await AppWindow.open(world);
  await window.click("button", "Settings");
  await window.click("radio", "Doctor");
  await window.shows("gone is gone");
  await window.click("button", "Repair");
  await until("the hooks", () => existsSync(hooks));
});
