/** Another host in the real window, behind a real sshd. */
import { existsSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectAccessible } from "./rig/axe";
import { Claude } from "./rig/claude";
import { connected } from "./rig/connected";
import { FakeAgent } from "./rig/fake-agent";
import { FORCE_PUSH, rewriteHistory } from "./rig/force-push";
import { FarHost } from "./rig/host";
import { bash, conversation, say } from "./rig/model";
import { until } from "./rig/until";
import { AppWindow, FINISHED, GRAPH_NODE, Key, SCREEN } from "./rig/window";
import { finished, Workers } from "./rig/worker";
import { newWorld } from "./rig/world";

const DIALOG = "[role=dialog]";
const BANNERS = ".banners";
const INSPECTOR = '[aria-label="Inspector"]';
const PASSPHRASE = "a made-up passphrase";
const FOCUS = "return document.activeElement.getAttribute('aria-label')";

async function look(window: AppWindow, name: string): Promise<void> {
  await window.screenshot(`hosts-${name}`);
  await expectAccessible(window, name);
}

async function typeSecret(window: AppWindow): Promise<void> {
  await until(
    "the masked field to have the focus",
    async () => (await window.evaluate(FOCUS)) === "Answer for box",
  );
  for (const key of PASSPHRASE + Key.Enter) await window.press(key);
}

test("the first run adds a host: its key, a passphrase, the program and a project; and a later login takes no focus", async () => {
  const [near, far] = [newWorld(), newWorld()];
  const claude = await Claude.install(far);
  const box = await FarHost.start(near, far, { isNew: true, passphrase: PASSPHRASE });
  const window = await AppWindow.open(near);
  await window.resize(1024, 640);
  await window.shows("Welcome to Watchbill");
  await look(window, "first-run");
  await window.click("button", "Add a host");
  await window.type("Destination", "-v");
  await window.click("button", "Log in");
  await window.shows("ssh would take for an option", DIALOG);
  await window.click("button", /^box$/);
  await look(window, "add");
  await window.click("button", "Log in");

  await window.shows(box.fingerprint, DIALOG);
  await look(window, "new-key");
  await window.click("button", "Cancel the login");
  await window.shows("You cancelled the login to box", DIALOG);
  await look(window, "cancelled");
  expect(existsSync(join(near.home, ".ssh/known_hosts"))).toBe(false);
  await window.click("button", "Retry");
  await window.click("button", "Yes, go on");
  await window.shows("Enter passphrase", DIALOG);
  await typeSecret(window);

  const link = join(far.home, ".local/bin/watchbill");
  await window.shows(/box has no Watchbill yet.*no root/s, DIALOG);
  const promised = (await window.text(DIALOG)).match(/~(\S+\/lib\/\S+)/)?.[1];
  await look(window, "consent");
  expect(existsSync(link)).toBe(false);
  await window.click("button", "Install on box");
  await window.type("Project folder on box", far.repo);
  expect(readlinkSync(link)).toBe(far.home + promised);
  expect(readFileSync(claude.settingsFile, "utf8")).not.toContain("watchbill");
  await window.shows(/~\/code\/shop.*~\/\.claude\/settings\.json/s, DIALOG);
  await look(window, "connect");
  await window.click("button", /^Connect$/);
  await window.shows("Nobody is on watch");
  expect(readFileSync(claude.settingsFile, "utf8")).toContain(link);
  expect(existsSync(join(near.home, ".claude"))).toBe(false);

  await new FakeAgent(far).startTurn("Retry a login on 503");
  await window.click("button", /^Retry a login.*box/);
  await window.type("Reply", "Half a thou");
  await box.link("cut");
  await box.link("open");
  await window.shows(/The login to box asks.*Enter passphrase/s, BANNERS);
  expect(await window.evaluate(FOCUS)).toBe("Reply");
  await look(window, "login-banner");
  await window.evaluate("document.querySelector('.banners input[type=password]').focus()");
  await typeSecret(window);
  await window.shows("Working", GRAPH_NODE);
  expect(await window.evaluate("return JSON.stringify(localStorage)")).not.toContain(PASSPHRASE);

  await window.click("button", "Settings");
  await window.click("radio", "Harnesses");
  await window.shows(/Claude Code[^\n]*\s+Version unknown/);
  await window.evaluate(`const chooser = document.querySelector(".host-chooser select");
    chooser.value = "box";
    chooser.dispatchEvent(new Event("change", { bubbles: true }));`);
  await window.shows(/Claude Code\s+\d+\.\d+.*Connected/s, ".harness");
  await window.click("radio", "Doctor");
  await window.shows(/\d+ passed/);
  await look(window, "doctor");
  await window.click("radio", "Hosts");
  await window.shows(/box\s+Connected\s+ssh box · 1 project/);
  await look(window, "settings");
  await window.click("button", "Remove box");
  await window.click("button", "Remove host");
  await window.shows("Welcome to Watchbill");
});

test("Claude Code on a host is launched, held, approved, replied to, typed to and rewound", async () => {
  const { world: far, claude } = await connected();
  const { pushed, rewritten } = rewriteHistory(far);
  const near = newWorld();
  const box = await FarHost.start(near, far);
  const window = await AppWindow.open(near, { theme: "dark" });
  await box.addTo(window);

  const turn = claude.model.script(bash("echo till > till.txt"), bash(FORCE_PUSH), say("It is pushed."));
  await window.click("button", "New session");
  await window.type("Prompt", turn.prompt);
  await window.click("button", "Start session");
  await window.click("button", "Review its request");
  await window.shows(/box.*git push --force.*~\/code\/shop/s, ".card");
  await look(window, "card");
  expect(far.remoteHead()).toBe(pushed);
  await window.click("button", "Approve force push");
  expect(await turn.toolResult(1)).toMatchObject({ failed: false });
  expect(far.remoteHead()).toBe(rewritten);

  await window.click("button", "Sessions");
  await window.shows("It is pushed.", ".transcript");
  await window.shows(FINISHED, INSPECTOR);
  const reply = claude.model.scriptOn("Watchbill has something for you.", say("I heard your reply."));
  await window.type("Reply", `Tell the team${Key.Enter}`);
  expect(conversation(await reply.request(0))).toContain("Tell the team");
  await window.shows("I heard your reply.", ".transcript");
  await look(window, "conversation");

  await window.click("tab", "Terminal");
  const typed = claude.model.script(say("I heard your keys."));
  await window.submitInTerminal(typed.prompt);
  await window.shows("I heard your keys.", SCREEN);
  await window.shows(FINISHED, INSPECTOR);

  await window.click("tab", "Timeline");
  await window.click("button", /echo till/);
  await window.click("button", "Rewind to before this call");
  await window.shows(/~\/code\/shop.*Deletes\s+1 file\s+till\.txt/s, DIALOG);
  await window.click("button", "Rewind everything");
  await window.shows("Rewound.", DIALOG);
  expect(existsSync(join(far.repo, "till.txt"))).toBe(false);
});

test("a lost link is shown as lost, the host's queue goes on, and the window says what became of a button", async () => {
  const { world: far, claude } = await connected();
  const { pushed } = rewriteHistory(far);
  far.write(
    join(far.root, "task.toml"),
    'title = "Open the till"\noutcome = "It opens."\nscope = ["."]\nverifier = "test -e till.txt"\n',
  );
  far.watchbill("task", "add", join(far.root, "task.toml"));
  const attempt = new Workers(claude.model).attempt(
    "T-1",
    1,
    bash("until test -e $HOME/go; do sleep 0.1; done; echo open > till.txt"),
    finished("T-1", "It opens."),
  );
  const near = newWorld();
  near.watchbill("init", "--harness", "claude");
  const [here, there] = [new FakeAgent(near), new FakeAgent(far)];
  await here.startTurn("Mend the checkout here");
  await there.startTurn("Mend the checkout there");
  there.used(50_000);
  await there.beforeTool("Bash", { command: "cargo test" });
  const box = await FarHost.start(near, far);
  const window = await AppWindow.open(near);
  await window.resize(1024, 640);
  await box.addTo(window);

  await window.click("button", "Tasks");
  await window.shows("Queue of shop on box");
  await window.click("button", "Run queue");
  await attempt.request(1);
  await window.press(Key.Control, "k");
  await window.shows("Screens", DIALOG);
  for (const key of "the checkout ") await window.press(key);
  await window.shows(/In conversations(?=.*checkout here)(?=.*checkout there)/s, DIALOG);
  await window.press(Key.Escape);

  const held = there.beforeTool("Bash", { command: FORCE_PUSH });
  await window.click("button", "Inbox");
  await window.shows(FORCE_PUSH, ".card");
  await box.link("frozen");
  await window.click("button", "Approve force push");
  await until("the answer to be on its way", () =>
    window.evaluate("return !!document.querySelector('.card [title^=\"Your answer is on\"]')"),
  );
  await box.link("cut");
  await window.shows(
    /Your Approve for “git push.*” on box.*not yet known.*box: Not reachable since \d\d:\d\d/s,
    BANNERS,
  );
  const reasons =
    "return [...document.querySelectorAll('.card .button')].map((it) => it.ariaDisabled && it.title)";
  expect(new Set(await window.evaluate<string[]>(reasons))).toEqual(
    new Set([expect.stringMatching(/^box has not been reachable since/)]),
  );
  await look(window, "lost-card");
  expect((await held).hookSpecificOutput?.permissionDecision).not.toBe("allow");

  await window.click("button", "Sessions");
  await window.shows(/^\s*2 not reachable\s+1 working\s*$/, ".summary");
  await window.shows(/checkout there.*Not reachable since \d\d:\d\d/s, GRAPH_NODE);
  await look(window, "lost-graph");
  await window.press(Key.Control, "k");
  await window.shows("Screens", DIALOG);
  for (const key of "checkout") await window.press(key);
  await window.shows(/In conversations.*box did not answer/s, DIALOG);
  await look(window, "lost-search");
  await window.press(Key.Escape);
  await window.click("button", "Ledger");
  await window.click("radio", "Spend");
  await window.shows(/By host.*at least.*box did not answer/s);

  far.write(join(far.home, "go"), "");
  await expect.poll(() => far.json<{ verdict: string }>("task", "show", "T-1").verdict).toMatch(/^ELIGIBLE/);
  await box.link("open");
  await window.shows(/Your Approve for “git push.*” on box did not take effect/, BANNERS);
  expect(far.remoteHead()).toBe(pushed);
  await window.click("button", "Dismiss");
  await window.shows(/By host.*box\s+[\d.]+k/s);
  await look(window, "spend");
  await window.click("button", "Tasks");
  await window.shows(/To decide.*Open the till/s);
  expect(await window.text(BANNERS)).not.toMatch(/reachable|Approve/);
});

test("coming back tells what happened on a host, and names one that did not answer", async () => {
  const [near, far, gone] = [newWorld(), newWorld(), newWorld()];
  far.watchbill("init", "--harness", "claude");
  const [box, lost] = [await FarHost.start(near, far), await FarHost.start(near, gone, { name: "lost" })];
  const began = Date.now();
  let window = await AppWindow.open(near);
  for (const host of [box, lost]) await host.addTo(window);
  await expect.poll(() => Date.parse(far.json<{ since: string }>("away").since)).toBeGreaterThan(began);
  await window.close();
  await lost.link("cut");
  const agent = new FakeAgent(far);
  await agent.startTurn("Push the fix");
  await agent.shell("git commit", () => far.git("commit", "--allow-empty", "-m", "Mend the till"));
  await agent.stop();

  window = await AppWindow.open(near, { theme: "dark" });
  await window.click("button", "What happened");
  await window.shows(/box.*Mend the till.*lost did not answer/s, ".away");
  await look(window, "away");
  await window.click("button", "Got it");
  await window.shows(/^$/, ".away");
});
