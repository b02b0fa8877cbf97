/** What is particular to the real Codex CLI. The scenarios that all harnesses share are in harnesses.test.ts. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { type Codex, codexDriver, ownTool, runLane, script } from "./rig/codex";
import { hold, mcp, run, say, shell } from "./rig/driver";
import { submitThrough } from "./rig/terminal";
import { until } from "./rig/until";
import { AppWindow } from "./rig/window";
import { newWorld, type World } from "./rig/world";

async function connected(): Promise<{ world: World; codex: Codex }> {
  const world = newWorld();
  const codex = await codexDriver(world);
  expect(world.watchbill("init", "--harness", "codex")).toContain("until you trust it");
  return { world, codex };
}

const sandboxPatch =
  "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: till.txt\n+Open\n*** End Patch\nEOF";

test("its sandbox sends it to the MCP tools, and a lane and a fork are each counted once", async () => {
  const { world, codex } = await connected();
  const untrusted = codex.scripts.add(mcp("log", { text: "In the owner's name" }));
  await run(world, "codex", ["exec", untrusted.prompt]).finished;
  expect(await untrusted.result(0)).toContain("hooks trusted in Codex");
  expect(world.sessions()).toEqual([]);

  const lane = codex.scripts.add(mcp("log", { text: "From the lane" }), say("Two tills."));
  const turn = codex.scripts.add(
    shell("watchbill log 'From the shell'; watchbill packet; git commit --allow-empty -m Sandboxed"),
    shell(`true && ${sandboxPatch}`),
    ...runLane(lane.prompt),
  );
  await codex.headless(turn.prompt).finished;
  expect(await turn.result(0)).toMatch(/sandbox makes ~\/estate read-only.*MCP tools.*log, record/s);
  expect(await turn.result(0)).toMatch(/index\.lock.*Read-only file system/);
  expect(world.sessions()).toMatchObject([{ ending: "ended", touched: ["till.txt"] }]);
  expect(world.ledger().filter(({ kind }) => kind === "note")).toMatchObject([
    { text: "From the lane", author: "a lane of shop | MAIN" },
  ]);
  expect(world.json("lanes")).toMatchObject([
    {
      spawn: { brief: lane.prompt },
      result: "Two tills.",
      model: codex.model,
      tokens: { value: lane.tokens },
    },
  ]);

  const fork = codex.scripts.add(say("Forked.", { input: 45, output: 5 }));
  const parent = world.sessions()[0]?.thread_id ?? "";
  await run(world, "codex", ["exec", "--dangerously-bypass-hook-trust", "fork", parent, fork.prompt])
    .finished;
  expect(world.json("spend")).toMatchObject({ total: { total: turn.tokens + lane.tokens + 50 } });
});

test("once the owner trusts the hooks, its prompts, Esc, /clear and a resume are all seen", async () => {
  const { world, codex } = await connected();
  const outside = join(world.home, "outside.txt");
  const [terminal, window] = await Promise.all([codex.trusting("--no-daemon"), AppWindow.open(world)]);
  const turn = codex.scripts.add(
    script(`await tools.exec_command({
      cmd: "touch ${outside}",
      sandbox_permissions: "require_escalated",
      justification: "It lies outside the workspace.",
    })`),
    hold,
  );
  await terminal.submit(turn.prompt);
  await window.click("button", "Inbox");
  await window.shows("outside.txt");
  expect(existsSync(outside)).toBe(false);
  await window.click("button", /^(Allow|Approve)/);
  await turn.request(1);
  expect(existsSync(outside)).toBe(true);

  expect(world.sessions()).toMatchObject([{ status: "ACTIVE" }]);
  terminal.press("Escape");
  await expect.poll(() => world.sessions()).toMatchObject([{ status: "IDLE" }]);
  await terminal.submit("/clear");
  await until("the screen to clear", () => !terminal.screen().includes(turn.prompt));
  const afresh = codex.scripts.add(say("Afresh."));
  await terminal.submit(afresh.prompt);
  expect((await afresh.request(0)).text).toContain("the previous MAIN was cleared");
  await terminal.shows("Afresh.");
  expect(world.sessions()).toMatchObject([{ ending: "cleared" }, { role: "MAIN" }]);

  await terminal.close();
  await expect.poll(() => world.sessions()[1]?.status).toBe("CLOSED");
  await window.click("button", "Sessions");
  await window.click("button", /MAIN (Done, unread )?(Killed|Ended)/);
  await window.click("button", "Resume");
  await until("the resumed conversation", () =>
    /Afresh\..*Ask Codex/s.test(world.tmux("capture-pane", "-p")),
  );
  const resumed = codex.scripts.add(say("Back."));
  await submitThrough((...args) => world.tmux(...args), resumed.prompt);
  await resumed.request(0);
  expect(world.sessions()).toMatchObject([{}, { ending: null, terminal: expect.any(String) }]);
});

test("under the shared daemon, no process stands for a session, and a call is known by its thread", async () => {
  const { world, codex } = await connected();
  world.defer(() => world.run("codex", ["app-server", "daemon", "stop"]));
  const terminal = await codex.trusting();
  const turn = codex.scripts.add(mcp("log", { text: "Under the daemon" }), say("Logged."));
  await terminal.submit(turn.prompt);
  await terminal.shows("Logged.");
  expect(world.sessions()).toMatchObject([{ harness: "codex", process: null }]);
  expect(world.ledger()).toMatchObject([{ text: "Under the daemon", author: "shop | MAIN" }]);

  const { id } = await until("its turn to end", () =>
    world.sessions().find(({ status }) => status === "IDLE"),
  );
  const woken = codex.scripts.on("Watchbill has something for you.", say("Woken."));
  world.watchbill("reply", id, "Now the back till");
  expect((await woken.request(0)).text.split("Now the back till")).toHaveLength(2);
  await terminal.shows("Woken.");

  // Codex has added the owner's trust to this file, and that stays.
  world.watchbill("uninstall");
  const config = readFileSync(join(world.home, ".codex/config.toml"), "utf8");
  expect(config).toContain("trusted_hash");
  expect(config).not.toContain("mcp_servers");
});

test("inside its sandbox the reads work, and no session is taken for dead", async () => {
  const { world, codex } = await connected();
  const turn = codex.scripts.add(
    shell(
      "watchbill status && watchbill packet --full && watchbill doctor && watchbill sessions && echo Read",
    ),
  );
  await codex.headless(turn.prompt).finished;
  expect(await turn.result(0)).toMatch(/MAIN.*ACTIVE.*Read\n/s);
  expect(world.sessions()).toMatchObject([{ ending: "ended" }]);
});

test("a shell that it could type into unseen is held, and a lane that is sent on runs again", async () => {
  const { world, codex } = await connected();
  const states: unknown[] = [];
  const lane = codex.scripts.add(say("One till."), () => {
    states.push(world.json("lanes"));
    return say("Two tills.");
  });
  const turn = codex.scripts.add(
    script(`const { session_id } = await tools.exec_command({ cmd: "bash", tty: true, yield_time_ms: 300 });
      await tools.write_stdin({ session_id, chars: "touch typed; exit\\n" });`),
    ...runLane(lane.prompt),
    ownTool("followup_task", { target: "count", message: "Count again." }, "collaboration"),
    ownTool("wait_agent", {}, "collaboration"),
  );
  await codex.headless(turn.prompt).finished;
  expect(await turn.result(0)).toContain("queued in their Inbox");
  expect(existsSync(join(world.repo, "typed"))).toBe(false);
  expect(states).toMatchObject([[{ state: "RUNNING" }]]);
  expect(world.json("lanes")).toMatchObject([{ state: "FINISHED", result: "Two tills." }]);
});

test("a question that it goes on without needs the owner until it is answered", async () => {
  const { world, codex } = await connected();
  const terminal = await codex.trusting("--no-daemon");
  const turn = codex.scripts.add(
    ownTool("request_user_input_async", { questions: [{ title: "Twice, or until it works?" }] }),
    say("Waiting."),
  );
  await terminal.submit(turn.prompt);
  await terminal.shows("Waiting.");
  expect(world.sessions()).toMatchObject([{ status: "BLOCKED", action: "Asks: Twice, or until it works?" }]);
  const answer = codex.scripts.add(say("Twice, then."));
  await terminal.submit(answer.prompt);
  await expect.poll(() => world.sessions()).toMatchObject([{ status: "IDLE" }]);
});

test("a compaction is counted, and the packet follows it", async () => {
  const { world, codex } = await connected();
  const turn = codex.scripts.add(
    { ...shell("true"), usage: { input: 250_000, output: 40 } },
    say("The story so far."),
    say("Shorter."),
  );
  await codex.headless(turn.prompt).finished;
  expect((await turn.request(2)).text).toMatch(/The story so far.*WATCHBILL PACKET END/s);
  expect(world.sessions()).toMatchObject([{ vitals: { compactions: 1 } }]);
});
