/** `make screenshots`: the pictures in docs/images/, from the demo. */
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Claude } from "./rig/claude";
import { Commands } from "./rig/commands";
import { startDemo } from "./rig/tour";
import { AppWindow } from "./rig/window";
import { checkout, newWorld } from "./rig/world";

const IMAGES = join(checkout, "docs/images");

test("the manual's pictures", async () => {
  const world = newWorld();
  await Claude.install(world);
  const window = await AppWindow.open(world);
  await window.resize(1360, 850);
  const commands = await Commands.of(window);
  mkdirSync(IMAGES, { recursive: true });
  async function shoot(name: string): Promise<void> {
    await commands.answered();
    expect(await window.text()).not.toContain(checkout);
    const taken = await window.screenshot(`manual/${name}`);
    execFileSync("pngquant", [
      "--force",
      "--strip",
      "--nofs",
      "--speed",
      "1",
      "--output",
      join(IMAGES, `${name}.png`),
      taken,
    ]);
  }

  await startDemo(window);
  await window.click("button", /shop . MAIN Working/);
  await window.shows(/\S/, ".transcript-view");
  await shoot("sessions");
  await window.click("button", "Inbox");
  await window.shows("Would lose");
  await shoot("inbox");
  await window.click("button", "Tasks");
  await window.click("button", "Read the audit");
  await window.shows("few_cents.sh", ".reported-diff");
  await shoot("audit");
});
