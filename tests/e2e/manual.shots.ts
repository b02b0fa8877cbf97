/** `make screenshots`: the pictures in docs/images/. */
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Claude } from "./rig/claude";
import { Commands } from "./rig/commands";
import { FakeAgent } from "./rig/fake-agent";
import { FarHost } from "./rig/host";
import { startDemo } from "./rig/tour";
import { AppWindow } from "./rig/window";
import { checkout, newWorld } from "./rig/world";

const IMAGES = join(checkout, "docs/images");

async function camera(window: AppWindow): Promise<(name: string) => Promise<void>> {
  const commands = await Commands.of(window);
  mkdirSync(IMAGES, { recursive: true });
  return async (name) => {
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
  };
}

test("the manual's pictures", async () => {
  const world = newWorld();
  await Claude.install(world);
  const window = await AppWindow.open(world);
  await window.resize(1360, 850);
  const shoot = await camera(window);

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

test("the picture of hosts", async () => {
  const [laptop, devbox, gpu] = [newWorld(), newWorld(), newWorld()];
  const work = [
    [laptop, "Mend the FAQ’s broken links", "npm run check-links"],
    [devbox, "Retry a login on 503", "cargo test retry"],
    [devbox, "Split the checkout module", "cargo check --workspace"],
    [gpu, "Tune the ranking of search results", "python train.py"],
  ] as const;
  for (const [world, prompt, command] of work) {
    world.watchbill("init", "--harness", "claude");
    const agent = new FakeAgent(world);
    await agent.startTurn(prompt);
    agent.said("assistant", "I have made the change, and am checking it.");
    await agent.beforeTool("Bash", { command });
  }
  const [up, down] = [
    await FarHost.start(laptop, devbox, { name: "devbox" }),
    await FarHost.start(laptop, gpu, { name: "gpu" }),
  ];
  const window = await AppWindow.open(laptop);
  await window.resize(1100, 790);
  const shoot = await camera(window);
  for (const host of [up, down]) await host.addTo(window);
  await down.link("cut");
  await window.shows(/1 not reachable\s+3 working/);
  expect(await window.text()).not.toContain(tmpdir());
  await shoot("hosts");
});
