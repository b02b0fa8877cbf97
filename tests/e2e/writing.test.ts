import { join } from "node:path";
import { expect, test } from "vitest";
import { connected } from "./rig/connected";
import { FakeAgent } from "./rig/fake-agent";
import { AppWindow } from "./rig/window";

const policy = '[[checks]]\nname = "unit"\nrun = "test -s README.md"\n';
const PREVIEW = "[aria-label=Preview]";

/** WebDriver has no clipboard, so this puts the text in as a paste does: all at once. */
async function paste(window: AppWindow, field: string, text: string): Promise<void> {
  await window.click("textbox", field);
  await window.evaluate("document.execCommand('insertText', false, arguments[0])", text);
}

test("twenty tasks are pasted and added together, and one is edited and copied", async () => {
  const { world } = await connected({ policy });
  const window = await AppWindow.open(world);
  await window.click("button", "Tasks");
  await window.click("button", "New task");
  await window.shows("Still missing: Outcome.");
  expect(await window.text("main label")).toBe("Outcome");
  await window.screenshot("tasks-form-empty");

  const pages = Array.from(
    { length: 18 },
    (_, at) => `- Page ${at + 1} of the checkout names the shop's currency`,
  );
  const list = [
    "- A login that meets a 503 is tried twice more, and gives up with a message that names the cause",
    "  - It waits between tries",
    "- The FAQ says so (after 1)",
    ...pages,
  ];
  await paste(window, "Outcome", list.join("\n"));
  await window.shows(/20 tasks.*Accepted if: It waits between tries.*After T-1/is, PREVIEW);
  await window.screenshot("tasks-form-list");
  await window.evaluate("setTimeout(() => location.reload())");
  await expect.poll(() => window.text("h1")).toBe("Sessions");
  await window.click("button", "Tasks");
  await window.click("button", "New task");
  await window.click("button", "Add 20 tasks");

  await window.click("button", /^T-2\b/);
  await window.click("button", /^Edit$/);
  await window.type("Outcome", ", in French");
  await window.shows("test -s README.md", "[aria-label=Terms]");
  await window.screenshot("tasks-form-edit");
  await window.click("button", "Save task");
  await window.shows("The FAQ says so, in French", ".page-bar");
  await window.click("button", /^Copy$/);
  await window.click("button", "Add task");
  await window.shows("T-21", ".page-bar");
  expect(world.json("task", "show", "T-21")).toMatchObject({
    task: { spec: { outcome: "The FAQ says so, in French", depends_on: ["T-1"] } },
  });
});

test("a session's proposals are approved together, and its own branch is audited", async () => {
  const { world } = await connected({ policy });
  const checkout = join(world.home, "code/shop-faq");
  world.git("worktree", "add", "-b", "faq", checkout);
  const agent = new FakeAgent(world, checkout);
  await agent.hook("SessionStart", { source: "startup" });
  const list = join(world.root, "next.md");
  world.write(
    list,
    "- Link the FAQ\n- Translate it (after 1)\n  - verifier: make french\n- Drop the tests\n",
  );
  await agent.watchbill("task", "add", list);
  world.write(join(checkout, "FAQ.md"), "Ask us.\n");

  const window = await AppWindow.open(world, { theme: "dark" });
  await window.click("button", "Inbox");
  await window.shows(/T-1.*test -s README.md.*T-2.*make french.*T-3/s, "[aria-label=Requests]");
  await window.screenshot("tasks-proposals-dark");
  await window.click("button", "Leave out T-3");
  await window.click("button", "Approve 2 tasks");
  await expect
    .poll(() => world.json("task", "list"))
    .toMatchObject([{ state: "READY" }, { state: "PENDING" }, { state: "STOPPED" }]);

  await window.click("button", "Sessions");
  await window.click("button", /Idle/);
  await window.shows("Audit its work", "[aria-label=Inspector]");
  await window.screenshot("tasks-adopt-button-dark");
  await window.click("button", "Audit its work");
  await window.shows("where it left main");
  await window.type("Outcome", "There is an FAQ.");
  await window.screenshot("tasks-adopt-dark");
  await window.click("button", "Start the audit");
  await expect.poll(() => world.json("task", "show", "T-4")).toMatchObject({ verdict: "ELIGIBLE" });
  await window.shows("T-4", ".page-bar");
});
