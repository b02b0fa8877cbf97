/** What is particular to the real Pi. */
import { copyFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hold, mcp, run, say, shell, write } from "./rig/driver";
import { FORCE_PUSH, rewriteHistory } from "./rig/force-push";
import { OTHER_MODEL, piDriver } from "./rig/pi";
import { Terminal } from "./rig/terminal";
import { AppWindow } from "./rig/window";
import { newWorld, programs } from "./rig/world";

test("a question in its terminal, Esc, a reply, a compaction, /new, resuming and a limit are all followed", async () => {
  const world = newWorld();
  const { scripts, model } = await piDriver(world);
  world.watchbill("init", "--harness", "pi");
  const { pushed, rewritten } = rewriteHistory(world);
  const newest = () => world.sessions().at(-1);
  const isIdle = () => expect.poll(newest, { timeout: 90_000 }).toMatchObject({ status: "IDLE" });
  let terminal = await Terminal.open(world, ["pi"], {});
  const submit = async (line: string): Promise<void> => {
    await isIdle();
    await terminal.submit(line);
  };

  const first = scripts.add(shell(FORCE_PUSH), shell(FORCE_PUSH), hold);
  await submit(first.prompt);
  await terminal.shows("→ No");
  await expect.poll(newest).toMatchObject({ status: "BLOCKED" });
  terminal.press("Enter");
  expect(await first.result(0)).toContain("the owner said no");
  expect(world.remoteHead()).toBe(pushed);
  await expect.poll(() => world.approvals()).toHaveLength(2);
  await expect.poll(newest).toMatchObject({ status: "BLOCKED" });
  await terminal.shows("→ No");
  terminal.press("Down");
  terminal.press("Enter");
  await first.request(2);
  expect(world.remoteHead()).toBe(rewritten);
  expect(newest()).toMatchObject({ status: "ACTIVE" });
  terminal.press("Escape");
  await isIdle();

  // Within 16,384 tokens of the window, it compacts before its next request.
  const filling = { ...shell("seq 50"), usage: { input: 190_000, output: 40 } };
  const woken = scripts.on("Count the <till> & go on.", filling);
  const summarised = scripts.on("The story so far.", say("Shorter now."));
  terminal.press("§");
  await terminal.shows("§");
  world.watchbill("reply", newest()?.id ?? "", woken.prompt);
  expect((await summarised.request(0)).text).toMatch(/The story so far.*WATCHBILL PACKET END/s);
  await terminal.shows(/Shorter now\.[\s\S]*§/);
  await expect.poll(newest).toMatchObject({ vitals: { compactions: 1, context_tokens: 1200 } });
  terminal.press("BSpace");

  await submit("/new");
  await expect.poll(() => world.sessions()).toMatchObject([{ ending: "cleared" }, { role: "MAIN" }]);
  const fresh = scripts.add(say("Starting over."));
  await submit(fresh.prompt);
  expect((await fresh.request(0)).text).toContain("the previous MAIN was cleared");
  await terminal.shows("Starting over.");
  await isIdle();

  await terminal.close();
  await expect.poll(newest).toMatchObject({ status: "CLOSED", ending: "ended" });
  const back = scripts.add(say("Back again."));
  const resume = ["pi", "--session", newest()?.thread_id ?? "", "--model", OTHER_MODEL, back.prompt];
  terminal = await Terminal.open(world, resume, {});
  expect((await back.request(0)).text).toContain("Starting over.");
  await terminal.shows("Back again.");
  await isIdle();
  expect(world.sessions()).toHaveLength(2);

  const limited = scripts.add({ limit: { message: "Slow down" }, usage: { input: 0, output: 0 } });
  await submit(limited.prompt);
  await expect.poll(newest).toMatchObject({ status: "IDLE", quota: { stop: { resets_at: null } } });

  const counted = world.sessions().map(({ thread_id }) => {
    const ask = `echo '{"type":"get_session_stats"}' | pi --no-extensions --mode rpc --session ${thread_id}`;
    return Number(world.run("sh", ["-c", ask]).match(/"tokens":\{[^}]*"total":(\d+)/)?.[1]);
  });
  expect(world.json("spend")).toMatchObject({
    total: { total: counted.reduce((sum, tokens) => sum + tokens) },
    models: [{ key: model }, { key: OTHER_MODEL }],
  });
});

test("no spelling of a path and no script gets past the gate, and Pi works on when the program is gone", async () => {
  const world = newWorld();
  const driver = await piDriver(world);
  const program = join(world.root, "watchbill");
  copyFileSync(join(programs, "watchbill"), program);
  world.run(program, ["init", "--harness", "pi"]);
  const settings = join(world.home, ".pi/agent/settings.json");
  const before = readFileSync(settings, "utf8");
  const { pushed } = rewriteHistory(world);

  const guarded = driver.scripts.add(
    write("~/.pi/agent/settings.json", "{}"),
    write(`file://${settings.replace("settings", "%73ettings")}`, "{}"),
    mcp("/codemode", { code: `await tools.bash({ command: ${JSON.stringify(FORCE_PUSH)} })` }),
    () => {
      rmSync(program);
      world.write(program, "#!/bin/sh\nkill -KILL $$\n");
      world.run("chmod", ["+x", program]);
      return shell("touch unchecked");
    },
    () => {
      rmSync(program);
      return shell("touch free");
    },
    say("Done."),
  );
  expect(await driver.headless(guarded.prompt).finished).toEqual({ code: 0, output: "Done.\n" });
  expect(readFileSync(settings, "utf8")).toBe(before);
  expect(await guarded.result(2)).toContain("queued in their Inbox");
  expect(world.remoteHead()).toBe(pushed);
  expect(await guarded.result(3)).toContain("could not be checked");
  expect(["unchecked", "free"].map((name) => existsSync(join(world.repo, name)))).toEqual([false, true]);

  const unwatched = driver.scripts.add(shell("echo still"), say("Done."));
  expect(await driver.headless(unwatched.prompt).finished).toEqual({ code: 0, output: "Done.\n" });
  expect(await unwatched.result(0)).toBe("still\n");
});

test("a worktree is trusted as its project is, and a session from a subfolder is resumed", async () => {
  const world = newWorld();
  const { scripts } = await piDriver(world);
  world.write(".pi/APPEND_SYSTEM.md", "The till is in the back room.\n");
  world.write("web/index.html", "");
  world.git("add", ".");
  world.git("commit", "-m", "Tell Pi of the till");
  world.write(join(world.home, ".pi/agent/trust.json"), JSON.stringify({ [world.repo]: true }));
  world.watchbill("init", "--harness", "pi");
  const below = scripts.add(say("From below."));
  await run(world, "sh", ["-c", 'cd web && exec pi --print "$0"', below.prompt]).finished;
  const window = await AppWindow.open(world);
  await window.call("resume", { id: world.sessions()[0]?.id });
  await expect.poll(() => world.sessions()).toMatchObject([{ status: "IDLE" }]);

  const greeting = scripts.add(say("Standing by."));
  await window.click("button", "New session");
  await window.type("Prompt", greeting.prompt);
  await window.click("radio", "In a new worktree");
  await window.type("Worktree name", "till");
  await window.click("button", "Start session");
  expect((await greeting.request(0)).text).toContain("The till is in the back room.");
});
