import { expect, test } from "vitest";
import { FakeAgent } from "./rig/fake-agent";
import { mcpClient } from "./rig/mcp";
import { newWorld, type World } from "./rig/world";

/** A new session, and the official client talking to `watchbill mcp` as that session. */
async function session(world: World) {
  const agent = new FakeAgent(world);
  await agent.startTurn();
  const client = await mcpClient(world, agent);

  const succeeded = new Set<string>();
  const use = async (name: string, input: Record<string, unknown>): Promise<Record<string, unknown>> => {
    const result = await client.callTool({ name, arguments: input });
    expect(result.isError, JSON.stringify(result.content)).not.toBe(true);
    succeeded.add(name);
    return result.structuredContent as Record<string, unknown>;
  };
  return { id: world.session(agent.threadId)?.id, agent, client, use, succeeded };
}

function connectedWorld(): World {
  const world = newWorld();
  world.watchbill("init", "--harness", "claude");
  return world;
}

test("the official MCP client lists every tool, and calls each with success", async () => {
  const world = connectedWorld();
  const { id, client, use, succeeded } = await session(world);
  const peer = await session(world);
  expect(client.getServerVersion()?.name).toBe("watchbill");
  const { tools, nextCursor } = await client.listTools();
  expect(nextCursor).toBeUndefined();

  expect(await use("log", { text: "Retries work", kind: "ship" })).toMatchObject({ session: id });
  expect(await use("record", { kind: "learning", text: "The bank is slow" })).toMatchObject({ id: "L-1" });
  expect((await use("packet", {})).packet).toContain("last shipped: claimed by shop | MAIN: Retries work");

  await use("handoff", { action: "add", section: "unfinished", text: "Refunds" });
  expect((await use("handoff", { action: "draft" })).text).toContain("Refunds");

  const task = { title: "Retry login", outcome: "It is retried", scope: ["src/**"], verifier: "true" };
  expect(await use("task", { action: "add", task })).toMatchObject({ id: "T-1" });

  const state = { objective: "Retry a login on 503", work: { area: "login", tags: ["retry"] } };
  expect(await use("publish", { subject: "Payments" })).toMatchObject({ id, alias: "Payments" });
  await peer.use("publish", { subject: "Login retries", state });
  expect(await use("peers", { tag: "RETRY" })).toMatchObject({
    peers: [{ id: peer.id, alias: "Login retries" }],
    coverage: { examined: 1, matched: 1, omitted: 0 },
  });
  expect(await use("consult", { id: peer.id })).toMatchObject({
    snapshot: { state },
    unknowns: expect.arrayContaining([expect.stringContaining("blockers")]),
  });

  const sent = await use("message", { id: peer.id, reason: "Same code", text: "Is the key reused?" });
  expect(sent.state).toBe("QUEUED");
  const heard = await peer.agent.hook("UserPromptSubmit", { prompt: "Carry on." });
  expect(heard.hookSpecificOutput?.additionalContext).toContain("| Is the key reused?");
  await peer.use("message", { id: sent.id, action: "ack" });
  expect(await use("message", { id: sent.id, action: "status" })).toMatchObject({ state: "ACKNOWLEDGED" });

  expect([...succeeded].sort()).toEqual(tools.map(({ name }) => name).sort());
});

test("the official MCP client gets a refusal as a tool error, and what was published stays", async () => {
  const world = connectedWorld();
  const { id, client, use } = await session(world);
  await use("publish", { state: { objective: "Retry a login" } });

  const oversize = { state: { objective: "x".repeat(2049) } };
  expect(await client.callTool({ name: "publish", arguments: oversize })).toMatchObject({
    isError: true,
    structuredContent: { error: { code: "too_large" } },
  });
  await use("publish", { subject: "Login" });
  expect(await use("consult", { id })).toMatchObject({ snapshot: { state: { objective: "Retry a login" } } });

  await use("publish", { state: null });
  expect(await use("consult", { id })).toMatchObject({ snapshot: { alias: "Login", state: null } });
});
