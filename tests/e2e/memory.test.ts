import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connected } from "./rig/connected";
import { bash, call, conversation, say } from "./rig/model";

const record = (kind: string, text: string) => call("mcp__watchbill__record", { kind, text });
const log = (input: object) => call("mcp__watchbill__log", input);

test("a learning recorded through MCP needs no permission, and reaches the next session's model", async () => {
  const { claude } = await connected();
  const first = claude.model.script(record("learning", "The provider drops keys after a day"), say("Kept."));
  // With nobody to ask, a permission prompt would be a refusal.
  await claude.headless(first.prompt).finished;
  expect(await first.toolResult(0)).toEqual({ failed: false, text: expect.stringContaining("L-1") });

  const next = claude.model.script(say("Noted."));
  await claude.headless(next.prompt).finished;
  expect(conversation(await next.request(0))).toMatch(/^\| lesson L-1: The provider drops keys after a day/m);
});

test("a lane's record is only proposed, and its session's stands", async () => {
  const { world, claude } = await connected();
  const lane = claude.model.script(
    record("finding", "Seen by the lane"),
    bash("watchbill record finding 'Typed by the lane'"),
    say("Recorded."),
  );
  const turn = claude.model.script(
    call("Agent", { description: "Look", prompt: lane.prompt, run_in_background: false }),
    record("finding", "Seen by the session"),
  );
  await claude.headless(turn.prompt).finished;
  expect(world.json("record", "list")).toMatchObject([
    { text: "Seen by the session", state: "standing" },
    { text: "Typed by the lane", state: "proposed" },
    { text: "Seen by the lane", state: "proposed" },
  ]);
});

test("the MCP server knows its caller after /clear", async () => {
  const { world, claude } = await connected();
  const { threadId, terminal } = await claude.interactive();
  const logged = async (text: string): Promise<void> => {
    await terminal.submit(claude.model.script(log({ text }), say(`Logged: ${text}`)).prompt);
    await terminal.shows(`Logged: ${text}`);
  };
  await logged("Before");
  await expect.poll(() => world.session(threadId)?.status).toBe("IDLE");
  await terminal.submit("/clear");
  await expect.poll(() => world.sessions()).toHaveLength(2);
  await logged("After");

  const successor = world.sessions().find((session) => session.thread_id !== threadId);
  expect(world.ledger().filter(({ kind }) => kind === "note")).toMatchObject([
    { text: "Before", session: world.session(threadId)?.id },
    { text: "After", session: successor?.id },
  ]);
});

test("after a compaction a session gets its own checkpoint back, once", async () => {
  const { world, claude } = await connected();
  // The default model is offered no to-do tools.
  const { threadId, terminal } = await claude.interactive({ args: ["--model", "claude-sonnet-4-5"] });
  const sentWith = async (...replies: Parameters<typeof claude.model.script>): Promise<string> => {
    const turn = claude.model.script(...replies, say("That is all."));
    await terminal.submit(turn.prompt);
    const sent = conversation(await turn.request(replies.length));
    await expect.poll(() => world.session(threadId)?.status).toBe("IDLE");
    return sent;
  };
  await sentWith(
    log({ text: "Began", goal: "Make the retry idempotent" }),
    call("TaskCreate", { subject: "Write the retry", description: "In pay.rs" }),
    call("TaskCreate", { subject: "Test the back-off", description: "With a fake clock" }),
    call("TaskUpdate", { taskId: "1", status: "completed" }),
  );
  await terminal.submit("/compact");
  await terminal.shows("Compacted");

  const other = claude.model.script(say("Hello."));
  await claude.headless(other.prompt).finished;
  expect(conversation(await other.request(0))).not.toMatch(/where you were|your goal|still to do/);

  for (const sent of [await sentWith(), await sentWith()]) {
    expect(sent.match(/^\| (your goal|still to do): .*/gm)).toEqual([
      "| your goal: Make the retry idempotent",
      "| still to do: Test the back-off",
    ]);
  }
});

test("uninstall takes the MCP server out of a file that Claude Code has rewritten, and nothing else", async () => {
  const { world, claude } = await connected();
  const read = (): string => readFileSync(join(world.home, ".claude.json"), "utf8");
  const installed = read();
  await claude.headless(claude.model.script(say("Hello.")).prompt).finished;
  world.run("claude", ["mcp", "add", "--scope", "user", "mine", "--", "true"]);
  const rewritten = read();
  expect(rewritten).not.toBe(installed);

  world.watchbill("init", "--harness", "claude");
  expect(read()).toBe(rewritten);
  expect(world.json("doctor")).toMatchObject({ ok: true });

  world.watchbill("uninstall");
  const expected = JSON.parse(rewritten);
  expect(Object.keys(expected.mcpServers)).toEqual(["watchbill", "mine"]);
  expect(JSON.parse(read())).toEqual({ ...expected, mcpServers: { mine: expected.mcpServers.mine } });
  expect(readFileSync(claude.settingsFile, "utf8")).not.toContain("hook claude");
});
