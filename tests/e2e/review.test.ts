/** Reviewing a session's changes in the real window. */
import { expect, test } from "vitest";
import { expectAccessible } from "./rig/axe";
import { draftIsOnDisk } from "./rig/drafts";
import { FakeAgent } from "./rig/fake-agent";
import { AppWindow } from "./rig/window";
import { newWorld, type World } from "./rig/world";

const REVIEW = ".review";
const APART = ".review-apart";
const LOGIN = [
  "export function login() {",
  "  const tries = 1;",
  "  return post(tries);",
  "}",
  "",
  "// The end",
  "",
];

function connected(): World {
  const world = newWorld();
  world.write("src/login.js", LOGIN.join("\n"));
  world.git("add", ".");
  world.git("commit", "-m", "Add a login");
  world.watchbill("init", "--harness", "claude");
  return world;
}

async function turn(world: World, agent: FakeAgent, command: string): Promise<void> {
  await agent.startTurn();
  await agent.shell(command, () => world.run("sh", ["-c", command]));
  await agent.stop();
}

async function openChanges(window: AppWindow): Promise<void> {
  await window.resize(1024, 640);
  await window.click("button", /Retry a login/);
  await window.click("tab", "Changes");
}

const comment = (window: AppWindow, name: string): Promise<string | undefined> =>
  window.evaluate("return document.querySelector(arguments[0])?.value", `[aria-label="Comment on ${name}"]`);

test("comments on a session's own lines outlast a restart, are never moved unasked, and reach it as one reply", async () => {
  const world = connected();
  const [agent, other] = [new FakeAgent(world), new FakeAgent(world)];
  await agent.startTurn();
  world.watchbill("rename", agent.threadId, "Retry a login");
  let window = await AppWindow.open(world);
  await openChanges(window);
  await window.shows("No changes", REVIEW);
  await window.screenshot("review-empty-light");

  await turn(world, agent, "sed -i 's/tries = 1/tries = 99/' src/login.js");
  await turn(world, other, "sed -i 's/The end/Theirs/' src/login.js && echo other > other.txt");
  await turn(world, agent, "echo '<b>Retries</b> back off' > NOTES.md");
  await window.shows("2 files · +2 −1", REVIEW);
  expect(await window.text(".diff-code-insert")).toBe("<b>Retries</b> back off\n  const tries = 99;");
  await window.click("button", "Comment on new line 2");
  await window.type("Comment on src/login.js, line 2", "Three is enough");
  await window.click("radio", "Last turn");
  await window.shows("1 file · +1 −0", REVIEW);
  await window.shows("among the whole session’s changes", APART);
  await window.click("button", "Comment on new line 1");
  await window.type("Comment on NOTES.md, line 1", "Say how long");
  await window.click("radio", "Whole session");
  await window.click("tab", "Timeline");
  await window.click("tab", "Changes");
  await expect.poll(() => comment(window, "NOTES.md, line 1")).toBe("Say how long");
  await window.screenshot("review-light");
  await expectAccessible(window, "a review");

  await turn(world, other, "sed -i '1i // A heading' src/login.js");
  world.write("NOTES.md", "Rewritten by the owner\n");
  await draftIsOnDisk(world, "Say how long");
  await window.close();
  window = await AppWindow.open(world, { desktop: window.desktop, theme: "dark" });
  await openChanges(window);
  await window.shows(
    /login\.js, line 2 This line has changed or moved\. It read:\s+const tries = 99;/,
    APART,
  );
  await window.shows("shown as it left them, in NOTES.md", REVIEW);
  expect(await comment(window, "src/login.js, line 3")).toBeNull();
  await window.screenshot("review-moved-dark");
  await expectAccessible(window, "a comment whose line has moved");
  await window.click("button", "Move to line 3");
  await expect.poll(() => comment(window, "src/login.js, line 3")).toBe("Three is enough");

  await agent.startTurn();
  await window.type("Note with your comments", "Nearly there.");
  await window.click("button", "Send 2 comments");
  await window.shows("Your review is now one reply", REVIEW);
  expect(await window.text(".line-comment")).toBe("");
  const heard = async (): Promise<string> => {
    const reply = await agent.hook("PostToolUse", {
      tool_name: "Read",
      tool_input: { file_path: "README.md" },
    });
    return reply.hookSpecificOutput?.additionalContext ?? "";
  };
  const first = await heard();
  expect(first).toContain("Nearly there.");
  expect(first).toMatch(/NOTES.md, line 1 \(as it was .*\):\n> <b>Retries<\/b> back off\nSay how long/);
  expect(first).toContain("src/login.js, line 3:\n>   const tries = 99;\nThree is enough");
  expect(await heard()).not.toContain("Three is enough");
});

test("40 files with long paths and several comments fit the smallest window", async () => {
  const world = connected();
  const agent = new FakeAgent(world);
  const folder = "services/payments-api-gateway/src/main/java/com/example/payments/providers/retry";
  const path = (number: number): string => `${folder}/IdempotentRetryPolicy${number + 10}.java`;
  const source = (number: number): string =>
    `class Policy${number} {\n${`  int tries = ${"backoff.next() + ".repeat(6)}1;\n`.repeat(24)}}\n`;
  await agent.startTurn();
  world.watchbill("rename", agent.threadId, "Retry a login");
  await agent.shell("./generate", () => {
    for (let number = 0; number < 40; number++) world.write(path(number), source(number));
  });
  await agent.stop();
  const window = await AppWindow.open(world);
  await openChanges(window);
  await window.shows("40 files · +1040 −0", REVIEW);
  await window.screenshot("review-crowded-top");

  for (const [line, words] of [
    [1, "Name it for what it does"],
    [2, "This adds the delay six times over. ".repeat(4)],
    [4, "The same here"],
  ] as const) {
    const number = `[aria-label="Comment on new line ${line}"]`;
    await window.evaluate("document.querySelector(arguments[0]).scrollIntoView({ block: 'center' })", number);
    await window.click("button", new RegExp(`^Comment on new line ${line}$`));
    await window.type(`Comment on ${path(0)}, line ${line}`, words);
  }
  await window.screenshot("review-crowded-comments");
  await window.click("button", "Fold all files");
  await window.shows(/^$/, ".diff-code");
  await window.shows("3 comments", `[aria-label="${path(0)}"]`);
  await expectAccessible(window, "a review with its files folded");
  await window.screenshot("review-crowded-folded");
  await window.evaluate("document.querySelector('.review').scrollIntoView(false)");
  await window.click("button", path(39));
  await window.shows("class Policy39", `[aria-label="${path(39)}"]`);
  const overflow =
    "const tab = document.querySelector('.review').parentElement; return tab.scrollWidth - tab.clientWidth";
  expect(await window.evaluate(overflow)).toBe(0);
  await window.click("button", "Send 3 comments");
  await window.shows("Your review is now one reply", REVIEW);
});

test("coming back lists a loss, a question, a commit and the files, which lead to the changes", async () => {
  const world = connected();
  const agent = new FakeAgent(world);
  await agent.startTurn();
  world.watchbill("rename", agent.threadId, "Retry a login");
  const opened = Date.now();
  let window = await AppWindow.open(world);
  await expect.poll(() => Date.parse(world.json<{ since: string }>("away").since)).toBeGreaterThan(opened);
  await window.close();

  world.write("plan.md", "An afternoon’s thinking\n");
  await turn(world, agent, "sed -i 's/= 1/= 3/' src/login.js && git commit -qam 'Retry three times'");
  await turn(world, agent, `python3 -c 'open("pl" + "an.md", "w")'`);
  await agent.watchbill("message", "owner", "Twice, or until it works?", "--reason", "To finish");
  agent.used(12_000);
  await agent.stop();

  window = await AppWindow.open(world, { desktop: window.desktop });
  await window.resize(1024, 640);
  await window.shows(
    /1 loss\s+1 question\s+1 finished\s+1 commit\s+1 session changed files\s+12k tokens/i,
    ".away",
  );
  await window.click("button", "What happened");
  await window.shows(/Asked\s+Retry a login\s+Twice, or until it works\?/, ".away");
  await window.shows(/Committed\s+Retry a login\s+\w{7} Retry three times/, ".away");
  await window.screenshot("away-work-light");
  await expectAccessible(window, "the work of an absence");
  await window.click("button", /^Changed Retry a login 2 files: plan\.md, src\/login\.js/);
  await window.shows("const tries = 3", REVIEW);
});
