import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { FakeAgent } from "./fake-agent";
import { programs, type World } from "./world";

/** The official client, talking to `watchbill mcp` as a session. */
export async function mcpClient(world: World, agent: FakeAgent): Promise<Client> {
  // The transport adds some of this process's variables to any that it is given, so `env -i` sets them instead.
  const variables = Object.entries({ ...world.env, CLAUDE_CODE_SESSION_ID: agent.threadId });
  const args = ["-i", ...variables.map((pair) => pair.join("=")), join(programs, "watchbill"), "mcp"];
  const client = new Client({ name: "watchbill-tests", version: "1" });
  world.defer(() => client.close());
  await client.connect(new StdioClientTransport({ command: "env", args, cwd: world.repo }));
  return client;
}
