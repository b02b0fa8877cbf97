/** A handoff to another host, from its page in the real window to a real successor behind a real sshd. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectAccessible } from "./rig/axe";
import { Claude } from "./rig/claude";
import { connected } from "./rig/connected";
import { FakeAgent } from "./rig/fake-agent";
import { acknowledge, draftFor, PREVIEW, previewed, sentAsMarkdown, TAKING_OVER } from "./rig/handoff";
import { FarHost } from "./rig/host";
import { bash, conversation, say } from "./rig/model";
import { AppWindow } from "./rig/window";
import { newWorld } from "./rig/world";

const ROTATION = "[aria-label=Rotation]";

test("a real successor on another host gets the previewed text and the uncommitted work", async () => {
  const [{ world: near }, far] = [await connected(), newWorld()];
  const claude = await Claude.install(far);
  far.run("git", ["fetch", "-q", near.repo, "HEAD"]);
  far.run("git", ["reset", "-q", "--hard", "FETCH_HEAD"]);
  far.watchbill("init", "--harness", "claude");
  near.write(".gitignore", ".env\n");
  near.write(".env", "KEY=made-up\n");
  near.write("retry.txt", "half done\n");
  const source = new FakeAgent(near);
  await source.startTurn();
  let told = "";
  const takeover = claude.model.scriptOn(
    TAKING_OVER,
    (request) => {
      told = conversation(request);
      return acknowledge(request);
    },
    bash("cat retry.txt && echo finished >> retry.txt"),
    say("Taken over."),
  );
  const box = await FarHost.start(near, far);
  const window = await AppWindow.open(near);
  await box.addTo(window);

  await draftFor(window, source.threadId);
  await window.type("Your words: Goal", "Retry a payment that times out.");
  await window.shows("- Owner: Retry a payment that times out.", PREVIEW);
  const text = await previewed(window);
  await window.click("button", /^Successor/);
  await window.shows("A new Claude Code session on box");
  await window.screenshot("moving-choice");
  await window.click("menuitemradio", "A new Claude Code session on box");
  await window.click("button", "Approve rotation");

  expect(await takeover.toolResult(1)).toEqual({ failed: false, text: expect.stringContaining("half done") });
  expect(sentAsMarkdown(told)).toBe(text.trim().split(/\s+/).join(" "));
  await window.shows("The source is archived", ROTATION);
  await window.shows("Left behind: files that git ignores: .env", ROTATION);
  const folder = await window.text(".rotation-folder code");
  expect(readFileSync(join(folder, "retry.txt"), "utf8")).toBe("half done\nfinished\n");
  expect(readFileSync(join(near.repo, "retry.txt"), "utf8")).toBe("half done\n");
  expect(existsSync(join(far.repo, "retry.txt"))).toBe(false);
  await window.screenshot("moving-done");
  await expectAccessible(window, "a handoff to another host");

  await window.click("button", "All handoffs");
  await window.shows("Handed over", ".handoff-list");
  expect(await window.evaluate(`return document.querySelectorAll(".handoff-list li").length`)).toBe(1);
  await window.screenshot("moving-list");

  await window.click("button", "Settings");
  await window.click("radio", "Hosts");
  await window.click("button", "Edit box");
  await window.shows("it stays, since a handoff refers to it");
  expect(await window.evaluate(`return document.querySelector(".host-field [readonly]").value`)).toBe("box");
  await window.screenshot("moving-name");
  await window.click("button", "Cancel");

  far.watchbill("uninstall");
  await window.shows("Not guarded. On box: No agent CLI has Watchbill's hooks", ".hooks-off");
  await window.screenshot("moving-unguarded");
});
