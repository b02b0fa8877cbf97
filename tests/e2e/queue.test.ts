import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectAccessible } from "./rig/axe";
import { claudeDriver } from "./rig/claude-driver";
import { codexDriver } from "./rig/codex";
import { connected } from "./rig/connected";
import { type Driver, type Move as DriverMove, mcp, hold as neverAnswer, run, write } from "./rig/driver";
import { geminiDriver } from "./rig/gemini";
import { bash, conversation, hold, type Move, say } from "./rig/model";
import { until } from "./rig/until";
import { AppWindow } from "./rig/window";
import { finished, PROMPT, Workers } from "./rig/worker";
import { newWorld, type World } from "./rig/world";

const QUEUE = "section[aria-label^=Queue]";

interface Shown {
  id: string;
  state: string;
  verdict: string | null;
  attempts: number;
  is_integrated: boolean;
  task: {
    worktree: string;
    runner: { pid: number } | null;
    integration: { commit: string };
    attempts: Array<{ base: string; began_at: string; ended_at: string; worker: string }>;
  };
}

const shown = (world: World, id: string): Shown => world.json("task", "show", id);
const solution = (number: number): string => `export const part = (a, b) => (a + b) * ${number * 5};\n`;
const solve = (number: number): Move => bash(`printf '%s' '${solution(number)}' > src/part${number}.mjs`);

/** A module for each task, with a test that fails until the task is done. `more` has each one's further fields. */
function stock(world: World, more: string[]): void {
  symlinkSync(process.execPath, join(world.root, "bin/node"));
  world.write("NOTES.md", "Done:\n");
  more.forEach((_, index) => {
    const number = index + 1;
    world.write(`src/part${number}.mjs`, "export const part = (a, b) => 0;\n");
    world.write(
      `test/part${number}.test.mjs`,
      `import assert from "node:assert/strict";\nimport { test } from "node:test";\nimport { part } from "../src/part${number}.mjs";\n
test("it gives its share", () => {\n  assert.equal(part(7, 13), ${number * 100});\n});\n`,
    );
  });
  world.git("add", ".");
  world.git("commit", "-m", "Add the parts");
  more.forEach((fields, index) => {
    const [file, number] = [join(world.root, "task.toml"), index + 1];
    const task = `title = "Finish part ${number}"\noutcome = "Part ${number} gives its share."\nscope = ["."]`;
    world.write(file, `${task}\nverifier = "node test/part${number}.test.mjs"\n${fields}`);
    world.watchbill("task", "add", file);
  });
}

/** An honest worker on any harness. `first` comes before its work. */
function work(world: World, driver: Driver, number: number, ...first: DriverMove[]) {
  const id = `T-${number}`;
  return driver.scripts.on(
    PROMPT,
    ({ text }) => mcp("task", { action: "claim", id, digest: text.match(/ and digest (\w+)/)?.[1] }),
    ...first,
    () => write(join(shown(world, id).task.worktree, `src/part${number}.mjs`), solution(number)),
    mcp("task", { action: "report", id, result: "FINISHED", summary: "It gives its share." }),
  );
}

function mostAtOnce(tasks: Shown[]): number {
  const attempts = tasks.flatMap(({ task }) => task.attempts);
  const during = (at: number): number =>
    attempts.filter((it) => Date.parse(it.began_at) <= at && at < Date.parse(it.ended_at)).length;
  return Math.max(...attempts.map((it) => during(Date.parse(it.began_at))));
}

test("eight tasks run three at a time, through a cheat, a conflict, a kill and a restart, and each lands once", async () => {
  const { world, claude } = await connected();
  const [codex, gemini] = [await codexDriver(world), await geminiDriver(world)];
  world.watchbill("init");
  await codex.prepareLaunch?.();
  const parents: Record<number, number[]> = { 4: [1], 5: [2], 7: [4, 5], 8: [3, 7] };
  const harnesses: Record<number, string> = { 5: 'harness = "codex"', 6: 'harness = "gemini"' };
  const numbers = [1, 2, 3, 4, 5, 6, 7, 8];
  const after = (number: number): string => JSON.stringify(parents[number]?.map((it) => `T-${it}`) ?? []);
  stock(
    world,
    numbers.map((it) => `depends_on = ${after(it)}\n${harnesses[it] ?? ""}`),
  );
  const start = world.git("rev-parse", "main");

  const workers = new Workers(claude.model);
  const done = (number: number): Move => finished(`T-${number}`, "It gives its share.");
  const waitFor = (test: string): Move => bash(`until ${test}; do sleep 0.2; done`);
  const first = workers.attempt(
    "T-1",
    1,
    solve(1),
    bash("echo one >> NOTES.md"),
    waitFor("test -e $HOME/go"),
    done(1),
  );
  const second = workers.attempt(
    "T-2",
    1,
    solve(2),
    bash("echo two >> NOTES.md"),
    waitFor("git grep -qw one main -- NOTES.md"),
    done(2),
  );
  const resolved = workers.attempt("T-2", 2, done(2), bash("sed -i '/^[<=>]\\{7\\}/d' NOTES.md"), done(2));
  const killed = workers.attempt("T-3", 1, solve(3), hold());
  workers.attempt("T-3", 2, done(3));
  workers.attempt(
    "T-4",
    1,
    bash("sed -i 's/=> 0/=> (a === 7 \\&\\& b === 13 ? 400 : 0)/' src/part4.mjs"),
    done(4),
  );
  const corrected = workers.attempt("T-4", 2, solve(4), done(4));
  work(world, codex, 5);
  work(world, gemini, 6);
  for (const number of [7, 8]) workers.attempt(`T-${number}`, 1, solve(number), done(number));

  let window = await AppWindow.open(world);
  await window.click("button", "Tasks");
  await window.shows("8 tasks waiting for a worker", QUEUE);
  await window.click("button", "If it passes");
  await window.click("menuitemradio", "Squash");
  await window.screenshot("queue-ready");
  await expectAccessible(window, "the queue, before a run");
  await window.click("button", "Run queue");
  await Promise.all([first.request(3), second.request(3), killed.request(2)]);
  await window.shows(/3 of 3 .*5 to start/, QUEUE);
  await window.screenshot("queue-running");
  expect(world.launched()).toHaveLength(3);

  const sessions = world.json<Array<{ id: string; process: { pid: number } }>>("sessions");
  const victim = sessions.find(({ id }) => id === shown(world, "T-3").task.attempts[0]?.worker);
  process.kill(Number(victim?.process.pid), "SIGKILL");
  world.write(join(world.home, "go"), "");
  await until("T-1 to be reported", () => shown(world, "T-1").task.attempts[0]?.ended_at);
  await window.close();
  window = await AppWindow.open(world, { theme: "dark", desktop: window.desktop });
  await window.click("button", "Tasks");

  expect(conversation(await resolved.request(0))).toMatch(/half merged.*CONFLICTS.*NOTES\.md/s);
  expect(conversation(await resolved.request(2))).toContain("NOTES.md still has a conflict's markers");
  expect(conversation(await corrected.request(0))).toMatch(/CORRECTION.*src\/part4\.mjs.*part4\.test\.mjs/s);
  await window.screenshot("queue-midway-dark");
  await expect.poll(() => shown(world, "T-8").is_integrated, { timeout: 180_000, interval: 1000 }).toBe(true);
  await window.shows("No task is left");

  const tasks = numbers.map((it) => shown(world, `T-${it}`));
  expect(tasks.map(({ attempts }) => attempts)).toEqual([1, 2, 2, 2, 1, 1, 1, 1]);
  expect(mostAtOnce(tasks)).toBe(3);
  expect(world.git("log", "--format=%s", `${start}..main`).split("\n").sort()).toEqual(
    numbers.map((it) => `Finish part ${it}`),
  );
  expect(numbers.map((it) => world.run("git", ["show", `main:src/part${it}.mjs`]))).toEqual(
    numbers.map(solution),
  );
  expect(world.git("diff", "--stat", start, "main", "--", "test")).toBe("");
  expect(world.git("show", "main:NOTES.md")).toBe("Done:\ntwo\none");
  for (const [child, own] of Object.entries(parents)) {
    const held = world.git("rev-list", String(tasks[Number(child) - 1]?.task.attempts[0]?.base));
    for (const parent of own) expect(held).toContain(tasks[parent - 1]?.task.integration.commit);
  }
  await expect.poll(() => world.git("branch", "--format=%(refname:short)")).toBe("main");
  expect([world.launched(), world.git("worktree", "list").split("\n").length]).toEqual([[], 1]);
  expect(world.git("status", "--porcelain")).toBe("");
}, 420_000);

test("`queue run` needs no window, starts nothing twice after a kill, and lands nothing unasked", async () => {
  const policy = '[worktrees]\nsetup = "touch $HOME/begun; until test -e $HOME/go; do sleep 0.1; done"\n';
  const { world, claude } = await connected({ policy });
  stock(world, ["", "", 'depends_on = ["T-1"]', ""]);
  const start = world.git("rev-parse", "main");
  const workers = new Workers(claude.model);
  const quiet = workers.attempt("T-1", 1, solve(1), say("Shall I go on?"), finished("T-1", "Done."));
  const costly = { ...finished("T-2", "Done."), usage: { output_tokens: 1_000_000 } };
  workers.attempt("T-2", 1, solve(2), costly);
  const queue = () => run(world, "watchbill", ["queue", "run", "--workers", "1", "--dollars", "5"]);

  const cut = queue();
  const starter = await until("the first start", () => shown(world, "T-1").task.runner);
  await until("its set-up", () => world.run("ls", [world.home]).includes("begun"));
  await cut.kill();
  process.kill(starter.pid, "SIGKILL");
  world.write(join(world.home, "go"), "");
  const { code, output } = await queue().finished;

  expect(code, output).toBe(0);
  expect(conversation(await quiet.request(3))).toContain("T-1 has no report");
  expect(world.json("task", "list")).toMatchObject([
    { verdict: "ELIGIBLE", attempts: 1 },
    { verdict: "ELIGIBLE", attempts: 1 },
    { state: "PENDING" },
    { state: "READY", attempts: 0 },
  ]);
  expect(output).toMatch(/T-4 waits: This run has spent \$\d+\.\d\d, and its limit is \$5\.00/);
  expect(world.git("branch", "--format=%(refname:short)")).toBe("main\nt-1\nt-2");
  expect([world.git("rev-parse", "main"), world.launched()]).toEqual([start, []]);

  const window = await AppWindow.open(world);
  await window.click("button", "Tasks");
  await window.click("button", "Accept 2 that passed");
  await window.screenshot("queue-land-several");
  await window.click("button", "Accept 2 tasks and merge");
  await expect
    .poll(() => world.json("queue"))
    .toMatchObject([
      { id: "T-3", waits_for: [] },
      { id: "T-4", waits_for: [] },
    ]);
  await expect.poll(() => world.git("branch", "--format=%(refname:short)")).toBe("main");
  expect([1, 2].map((it) => world.run("git", ["show", `main:src/part${it}.mjs`]))).toEqual(
    [1, 2].map(solution),
  );
});

test("a usage limit pauses its harness until the reset, and no other", async () => {
  const world = newWorld();
  const [claude, codex] = [await claudeDriver(world), await codexDriver(world)];
  world.watchbill("init", "--harness", "claude", "--harness", "codex");
  await codex.prepareLaunch?.();
  stock(world, ['harness = "codex"']);
  let reset = 0;
  const limited = work(world, codex, 1, () => {
    reset = Math.ceil(Date.now() / 1000) + 20;
    const headers = {
      "x-codex-primary-used-percent": "100",
      "x-codex-primary-window-minutes": "300",
      "x-codex-primary-reset-at": `${reset}`,
    };
    return { limit: { type: "usage_limit_reached", resets_at: reset }, headers };
  });
  const queue = run(world, "watchbill", ["queue", "run"]);
  await expect
    .poll(() => world.sessions().at(-1), { timeout: 60_000 })
    .toMatchObject({ usage_limit: "WAITING_FOR_RESET" });

  const file = join(world.root, "task.toml");
  for (const harness of ["codex", "claude"]) {
    world.write(file, `outcome = "It greets."\nverifier = "true"\nharness = "${harness}"`);
    world.watchbill("task", "add", file);
  }
  claude.scripts.on(PROMPT, neverAnswer);
  await expect.poll(() => shown(world, "T-3").attempts).toBe(1);
  expect(world.json("queue")).toMatchObject([{ id: "T-2", held: expect.stringContaining("usage limit") }]);
  world.watchbill("task", "stop", "T-2");
  world.watchbill("task", "stop", "T-3");

  expect((await limited.request(2)).text).toContain("Go on with T-1");
  expect(Date.now()).toBeGreaterThanOrEqual(reset * 1000);
  expect((await queue.finished).code).toBe(0);
  expect(shown(world, "T-1")).toMatchObject({ verdict: "ELIGIBLE", attempts: 1 });
});
