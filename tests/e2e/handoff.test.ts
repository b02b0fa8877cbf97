/** What a handoff carries from a real session, and the owner's hand in its draft. */

import { join } from "node:path";
import { expect, test } from "vitest";
import { expectAccessible } from "./rig/axe";
import { connected } from "./rig/connected";
import { completion, Endpoint } from "./rig/endpoint";
import { FakeAgent } from "./rig/fake-agent";
import { acknowledge, draftFor, PREVIEW, previewed, sentAsMarkdown, TAKING_OVER } from "./rig/handoff";
import { bash, call, conversation, hold, say } from "./rig/model";
import { until } from "./rig/until";
import { AppWindow } from "./rig/window";

const REQUEST = "Make retry() return Vec<String>, with a backoff. Never touch the production database.";
const CHECK = '[[checks]]\nname = "unit tests"\nrun = "sh test.sh"\n';
const TEST = "grep -q cap pay.txt || { echo 'caps_the_delay FAILED'; echo '11 failed'; exit 1; }\n";

test("a killed session that called no Watchbill tool hands over the request, the plan and the failing check", async () => {
  const { world, claude } = await connected({ policy: CHECK });
  world.write("test.sh", TEST);
  world.write("pay.txt", "delay = 1\n");
  world.git("add", "-A");
  world.git("commit", "-m", "Add a test");
  const pay = join(world.repo, "pay.txt");
  const work = claude.model.scriptOn(
    REQUEST,
    (request) =>
      call("Write", {
        file_path: conversation(request).match(/\/\S+\/plans\/[\w-]+\.md/)?.[0],
        content: "# Retry payments\n\n1. Add the backoff\n2. Cap it at a minute\n",
      }),
    call("ExitPlanMode", {}),
    call("Read", { file_path: pay }),
    call("Write", { file_path: pay, content: "delay = 5\n" }),
    call("Write", { file_path: pay, content: "delay = 1\n" }),
    call("Write", { file_path: pay, content: "delay = backoff\n" }),
    { text: "The backoff is in. Now for the tests.", ...bash("sh test.sh") },
    hold(),
  );
  const takeover = claude.model.scriptOn(TAKING_OVER, acknowledge, say("Taken over."));
  const window = await AppWindow.open(world);
  const { threadId, terminal } = await claude.interactive({ args: ["--permission-mode", "plan"] });
  await terminal.submit(REQUEST);
  await window.click("button", "Inbox");
  await window.click("button", "Approve plan");
  await work.request(7);
  await world.transcribed(threadId, "11 failed");
  process.kill(world.json<Array<{ process: { pid: number } }>>("sessions")[0]?.process.pid ?? NaN, "SIGKILL");
  await until("the kill to be seen", () => world.session(threadId)?.status === "CLOSED");

  await draftFor(window, threadId);
  await window.shows("closed (killed)", PREVIEW);
  await window.screenshot("handoff-killed");
  await expectAccessible(window, "a killed session's draft");
  const shown = await previewed(window);
  await window.click("button", "Approve rotation");

  const first = conversation(await takeover.request(0));
  const mark = first.match(/lines that show (\[\w+\])/)?.[1];
  expect(first).toContain(
    `\nWATCHBILL OWNER request ${mark}\n${REQUEST}\nWATCHBILL OWNER request ${mark} END\n`,
  );
  for (const line of [
    "| - Claimed (its plan, which the owner approved): # Retry payments",
    "|   > 2. Cap it at a minute",
    "|   > +delay = 5",
    "| - Seen: `sh test.sh` failed when the session last ran it",
    "|   > caps_the_delay FAILED\n|   > 11 failed",
    "| - Claimed (its last words): The backoff is in. Now for the tests.",
  ]) {
    expect(first).toContain(`\n${line}`);
  }
  expect(sentAsMarkdown(first)).toBe(shown.trim().split(/\s+/).join(" "));
  await window.shows("Handed over");
});

test("the owner's model sums up only at the button, and a sealed handoff is reopened with words and ticks", async () => {
  const { world } = await connected();
  const endpoint = await Endpoint.start(world);
  endpoint.reply = (response) => response.end(completion("Only the cap is left."));
  const source = new FakeAgent(world);
  await source.startTurn();
  await source.watchbill("log", "Lunch is at noon");
  await source.watchbill("log", "The backoff is in");
  const window = await AppWindow.open(world);
  await draftFor(window, source.threadId);
  expect(await window.text("[aria-label=Sections]")).not.toContain("Add a summary");
  const adviser = { endpoint: endpoint.url, model: "small-model", key: { from: "none" } };
  await window.call("set_adviser", { adviser, key: null });
  await window.click("checkbox", /Lunch is at noon/);
  await window.type("Your words: Goal", "Retry a payment.");
  await window.shows("Sends the preview", "[aria-label=Sections]");
  expect(endpoint.requests).toEqual([]);

  await window.click("button", "Add a summary");
  await window.shows("Summary by a model (small-model), which can be wrong: Only the cap is left.", PREVIEW);
  expect(endpoint.requests).toHaveLength(1);
  expect(JSON.stringify(endpoint.requests)).toContain("The backoff is in");
  expect(JSON.stringify(endpoint.requests)).not.toContain("Lunch");
  await window.screenshot("handoff-summary");

  const shown = await previewed(window);
  await window.click("button", /^Seal$/);
  await window.shows("Sealed as", PREVIEW);
  await window.screenshot("handoff-sealed");
  await window.click("button", "Reopen");
  await window.shows("Tick what it needs");
  expect(await previewed(window)).toBe(shown);

  await window.click("button", "Cancel handoff…");
  await window.click("button", /^Cancel handoff$/);
  await window.click("button", "Reopen");
  await window.shows("Tick what it needs");
  expect(await previewed(window)).toBe(shown);
  await window.click("checkbox", /Lunch is at noon/);
  await window.shows("Lunch is at noon", PREVIEW);
});
