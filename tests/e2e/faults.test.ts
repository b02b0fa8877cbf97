import { expect, test } from "vitest";
import { connected } from "./rig/connected";
import { FakeAgent } from "./rig/fake-agent";
import { receiveNotifications } from "./rig/notifications";
import { AppWindow } from "./rig/window";

test("a second copy on another desktop says so, and the first shows a request's markup as text", async () => {
  const { world } = await connected();
  const first = await AppWindow.open(world);
  await first.click("button", "Inbox");
  const notifications = await receiveNotifications(world, first.desktop);
  const second = await AppWindow.open(world);
  await second.shows("Watchbill is already open");

  const agent = new FakeAgent(world);
  await agent.startTurn();
  const command = "git push --force # <b>bold</b> <img src=x>";
  const reply = agent.beforeTool("Bash", { command });
  await first.shows(command);
  expect(await first.evaluate("return document.querySelectorAll('img[src=x]').length")).toBe(0);
  await expect.poll(notifications).toContain("&lt;b&gt;bold&lt;/b&gt; &lt;img src=x&gt;");

  await first.click("button", /^Approve/);
  expect(JSON.stringify(await reply)).toContain('"allow"');
});
