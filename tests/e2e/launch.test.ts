import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectAccessible } from "./rig/axe";
import { Claude } from "./rig/claude";
import { connected } from "./rig/connected";
import { bash, call, conversation, hold, say } from "./rig/model";
import { Terminal } from "./rig/terminal";
import { until } from "./rig/until";
import { AppWindow, EDGE_LABEL, FINISHED, GRAPH_NODE, Key, SCREEN } from "./rig/window";
import { newWorld, programs, type SessionRow, type World } from "./rig/world";

const INSPECTOR = '[aria-label="Inspector"]';
const LAUNCH = '[aria-label="Launch"]';

interface Order {
  role?: string;
  model?: string;
  prompt?: string;
  worktree?: string;
}

async function fillIn(window: AppWindow, { role, model, prompt, worktree }: Order): Promise<void> {
  await window.click("button", "New session");
  if (role) await window.type("Role", role);
  if (model) await window.type("Model", model);
  if (prompt) await window.type("Prompt", prompt.replaceAll("\n", Key.Enter));
  if (worktree) {
    await window.click("radio", "In a new worktree");
    await window.type("Worktree name", worktree);
  }
}

async function start(window: AppWindow, order: Order = {}): Promise<void> {
  await fillIn(window, order);
  await window.click("button", "Start session");
}

function onlySession(world: World): Promise<SessionRow> {
  return until("one session", () => {
    const [first, second] = world.sessions();
    return !second && first;
  });
}

test("a session starts in a new worktree with its prompt as typed, outlives the window, and is resumed", async () => {
  const { world, claude } = await connected({
    policy: '[worktrees]\nsetup = "until test -e $HOME/ready; do sleep 0.1; done"\n',
  });
  const worktree = world.worktree("retry");
  const first = claude.model.script(
    call("Write", { file_path: join(worktree, "src/back off.rs"), content: "fn back_off() {}\n" }),
    bash("echo 'Retries back off.' >> README.md"),
    say("The back-off is written."),
  );
  const prompt = `--help "it's" ; touch one # $(touch two) \`touch three\` #{pane_pid} \\n $HOME\n\n  ${first.prompt} ;`;
  let window = await AppWindow.open(world);
  await start(window, { role: "qa", model: "claude-sonnet-4-5", prompt, worktree: "retry" });
  await window.shows("Setting up the worktree retry");
  await window.screenshot("launch-form");
  expect(world.sessions()).toEqual([]);
  world.write(join(world.home, "ready"), "");

  const request = await first.request(0);
  const texts = request.messages.flatMap(({ content }) =>
    typeof content === "string" ? [content] : content.map(({ text }) => text),
  );
  expect(texts).toContain(prompt);
  expect(request.model).toBe("claude-sonnet-4-5");
  const session = await onlySession(world);
  expect(session).toMatchObject({ role: "QA", checkout: worktree });
  const [pid] = world.launched();
  expect(readFileSync(`/proc/${pid}/cmdline`, "utf8")).toContain(`--session-id\0${session.thread_id}\0`);
  await window.shows(/\bQA\b/, INSPECTOR);

  await first.request(2);
  await window.shows(FINISHED, INSPECTOR);
  await window.click("tab", "Changes");
  await window.shows("2 files · +2 −0", INSPECTOR);
  await window.shows(/README\.md.*Retries back off\..*src\/back off\.rs new.*fn back_off/s, INSPECTOR);
  await window.screenshot("launch-changes");
  expect(readdirSync(worktree).toSorted()).toEqual([".git", "README.md", "src"]);
  expect(existsSync(join(world.repo, "src"))).toBe(false);

  await window.click("tab", "Terminal");
  await window.shows("The back-off is written.", SCREEN);
  const second = claude.model.script(hold("Heard through the window.\n"));
  await window.submitInTerminal(second.prompt);
  await second.request(0);
  await window.shows("Working", INSPECTOR);
  await window.screenshot("launch-terminal");
  await expectAccessible(window, "a live terminal");
  // Escape is the session's, and does not close the inspector.
  await window.typeInTerminal(Key.Escape);
  await window.shows("Interrupted", SCREEN);
  await window.typeInTerminal(Key.F6);
  await window.press(Key.Escape);
  await expect.poll(() => window.text(INSPECTOR)).toBe("");
  await expect.poll(() => world.tmux("list-clients")).toBe("");

  // The window is killed with the terminal attached.
  await window.click("button", /QA/);
  await window.click("tab", "Terminal");
  await window.shows("Interrupted", SCREEN);
  await window.close();
  window = await AppWindow.open(world, { theme: "dark", desktop: window.desktop });
  await window.resize(1024, 640);
  expect(world.launched()).toEqual([pid]);
  await window.click("button", /QA/);
  await window.click("tab", "Terminal");
  await window.submitInTerminal("/exit");
  await window.shows("This session has closed", INSPECTOR);

  await window.click("button", "Resume");
  await expect.poll(() => world.session(session.thread_id)?.status).toBe("IDLE");
  await window.click("tab", "Terminal");
  const third = claude.model.script(say("Back again."));
  await window.submitInTerminal(third.prompt);
  expect(conversation(await third.request(0))).toContain("The back-off is written.");
  await window.shows("Back again.", SCREEN);
  await window.screenshot("launch-resumed-dark");
  await expectAccessible(window, "a live terminal, dark");
  expect(world.sessions()).toMatchObject([{ id: session.id, role: "QA", checkout: worktree }]);
});

test("a session from before Watchbill is resumed from the window, and is then watched", async () => {
  const world = newWorld();
  const claude = await Claude.install(world);
  const before = claude.headless(claude.model.script(say("The till has two drawers.")).prompt);
  await before.finished;
  world.watchbill("init", "--harness", "claude");
  world.watchbill("import");

  const window = await AppWindow.open(world);
  await window.click("button", /History.*Claude Code/);
  await window.click("button", "Resume");
  await expect
    .poll(() => world.sessions())
    .toMatchObject([{ thread_id: before.threadId, status: "IDLE", is_history: false }]);
  await window.click("tab", "Terminal");
  const after = claude.model.script(say("Still two."));
  await window.submitInTerminal(after.prompt);
  expect(conversation(await after.request(0))).toContain("The till has two drawers.");
});

test("a harness that is missing, or fails to start, shows as that", async () => {
  const { world } = await connected();
  const program = join(world.root, "bin/claude");
  rmSync(program);
  const window = await AppWindow.open(world);
  await start(window, { prompt: "Mend the till", worktree: "never" });
  await window.shows("there is no claude on Watchbill's PATH", "[role=alert]");
  expect(world.git("branch", "--list", "never")).toBe("");

  world.write(program, "#!/bin/sh\necho 'The licence file is damaged' >&2\nexit 3\n");
  world.run("chmod", ["+x", program]);
  await window.click("button", "Start session");
  await window.shows(/Failed to start.*The licence file is damaged.*Exit status 3/s, LAUNCH);
  await window.screenshot("launch-failed");
  expect(world.sessions()).toEqual([]);
  await window.click("button", "Dismiss");
  await expect.poll(() => window.text()).not.toContain("Failed to start");

  await window.click("button", "New session");
  await window.click("button", "Use the last prompt");
  expect(await window.evaluate("return document.querySelector('textarea').value")).toBe("Mend the till");
});

test("a harness at its trust dialog is waiting until the owner answers it there, or cancels", async () => {
  const { world } = await connected();
  const state = join(world.home, ".claude.json");
  world.write(state, JSON.stringify({ ...JSON.parse(readFileSync(state, "utf8")), projects: {} }));
  const window = await AppWindow.open(world, { theme: "dark" });
  await start(window);
  await window.shows("Waiting, not started", LAUNCH);
  await window.click("button", "Cancel launch");
  await expect.poll(() => world.launched()).toEqual([]);

  await start(window, { role: "DOCS" });
  await window.shows("Waiting, not started", LAUNCH);
  await window.shows("trust this folder", SCREEN);
  await window.screenshot("launch-waiting-dark");
  expect(world.sessions()).toEqual([]);
  await window.typeInTerminal(Key.Down);
  await window.shows(/❯[^\n]*Yes/, SCREEN);
  await window.typeInTerminal(Key.Enter);
  await window.shows(/\bDOCS\b/, INSPECTOR);
  await expect.poll(() => window.text()).not.toContain("not started");

  // The session that follows a clear is in the same terminal.
  await window.click("tab", "Terminal");
  await window.submitInTerminal("/clear");
  await window.click("button", "Follow the terminal");
  await window.shows(/DOCS\s*Idle/, INSPECTOR);
  await window.shows("❯", SCREEN);
});

test("without tmux the owner gets a command, which starts that very session", async () => {
  const { world, claude } = await connected();
  const allButTmux = join(world.root, "all-but-tmux");
  mkdirSync(allButTmux);
  for (const name of readdirSync("/usr/bin")) {
    if (name !== "tmux") symlinkSync(join("/usr/bin", name), join(allButTmux, name));
  }
  const PATH = [programs, join(world.root, "bin"), allButTmux].join(":");
  const window = await AppWindow.open(world, { env: { PATH } });
  const turn = claude.model.script(say("Done."));
  const prompt = `-x "it's" $(touch one); ${turn.prompt}`;
  await start(window, { role: "QA", prompt });
  await window.shows("tmux is not installed", LAUNCH);
  await window.click("button", "Copy the command");
  await window.shows("Copied", LAUNCH);
  await window.screenshot("launch-no-tmux");
  expect(world.sessions()).toEqual([]);

  // bash becomes its last command, so closing the terminal waits for the harness, and not only for a shell.
  await Terminal.open(world, ["bash", "-c", await window.text(`${LAUNCH} .command-line code`)], {});
  expect(conversation(await turn.request(0))).toContain(prompt);
  await window.shows(/\bQA\b/, INSPECTOR);
  await window.click("tab", "Terminal");
  await window.shows("Its terminal is elsewhere", INSPECTOR);
});

test("the graph shows who is writing, and who ran into its lease", async () => {
  const { world, claude } = await connected();
  const window = await AppWindow.open(world);
  const write = (name: string) => call("Write", { file_path: join(world.repo, name), content: "x\n" });
  const holder = claude.model.script(write("one.txt"), hold());
  await start(window, { role: "API", prompt: holder.prompt });
  await window.shows(/API\s*Working/, GRAPH_NODE);
  await window.click("tab", "Details");
  await window.shows(/Lease\s*one\.txt in.*Epoch 1.*Fenced\s*Edit tools.*Not fenced/s, INSPECTOR);

  const rival = claude.model.script(bash("echo mine > one.txt"), hold());
  claude.headless(rival.prompt);
  expect(await rival.toolResult(0)).toMatchObject({ failed: true });
  await window.shows("collision", EDGE_LABEL);
  await window.shows(/API\s*Working\s*Writing/, GRAPH_NODE);
  await window.screenshot("launch-collision");

  await window.click("button", "Hand off");
  await window.shows("Handoff", "h1");
});

test("a worktree is added in Settings, and removed with its work saved", async () => {
  const world = newWorld();
  await Claude.install(world);
  const window = await AppWindow.open(world);
  await window.resize(1024, 640);
  await window.type("Project folder", world.repo);
  await window.screenshot("launch-first-run");
  await window.click("button", /^Connect$/);
  await window.click("button", "Settings");

  await window.type("New worktree’s name", "spike");
  await window.click("button", "Add worktree");
  await window.shows("Clean", ".worktrees");
  const worktree = world.worktree("spike");
  world.write(join(worktree, "idea.txt"), "Only here\n");
  await window.click("button", "Remove spike");
  await window.shows("1 uncommitted file", ".worktrees");
  await window.shows("Its commits, on the branch spike", "[role=dialog]");
  await window.screenshot("launch-remove-worktree");
  await window.click("button", "Remove worktree");
  await window.shows("Its files are saved as a restore point", ".worktrees");
  expect(existsSync(worktree)).toBe(false);
  expect(world.git("branch", "--list", "spike")).toBe("spike");
  await window.screenshot("launch-removed-worktree");

  await window.click("button", "Bring it back");
  await window.click("button", "Rewind everything");
  await window.click("button", /^Done$/);
  await window.shows("1 uncommitted file", ".worktrees");
  expect(readFileSync(join(worktree, "idea.txt"), "utf8")).toBe("Only here\n");
  await window.screenshot("launch-worktree-back");
  await window.click("button", "Timeline of spike");
  await window.shows("The owner rewound", ".points");
});
