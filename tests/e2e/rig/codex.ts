/** The real Codex CLI from npm, in its workspace-write sandbox, and pointed at a scripted Responses stream. */
import { randomUUID } from "node:crypto";
import { realpathSync, symlinkSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import {
  type Action,
  type Driver,
  type Heard,
  refuseForLimit,
  run,
  Scripts,
  type Step,
  say,
  serve,
} from "./driver";
import { Terminal } from "./terminal";
import { until } from "./until";
import { checkout, programs, type World } from "./world";

/** Its default, which reaches the shell, the edit tool and MCP only through a script. */
const MODEL = "gpt-6.3-astra";
const INPUT_BOX = /› Ask Codex to do anything/;

interface Item {
  type?: string;
  role?: string;
  tools?: unknown[];
  content?: Array<{ text?: string; encrypted_content?: string }>;
  output?: string | Item["content"];
}

interface ResponsesRequest {
  model: string;
  input: Item[];
  text?: { format?: object };
}

export interface Codex extends Driver {
  /** Opens it in a terminal, and trusts the hooks in its own dialog, as the owner would. */
  trusting(...args: string[]): Promise<Terminal>;
}

/** One of Codex's own tools. `Action` has no word for it, so it passes for an MCP tool named with a slash. */
export const ownTool = (name: string, input: object, namespace = "functions"): Step => ({
  action: { kind: "mcp", tool: `${namespace}/${name}`, input },
});

/** A script for its `exec` tool. */
export const script = (source: string): Step => ownTool("exec", { source });

/** Starts a lane that inherits the conversation, and waits for it. */
export const runLane = (brief: string): Step[] => [
  ownTool("spawn_agent", { task_name: "count", message: brief }, "collaboration"),
  ownTool("wait_agent", {}, "collaboration"),
];

export async function codexDriver(world: World): Promise<Codex> {
  const start = join(world.root, "bin/codex");
  const program = realpathSync(join(checkout, "tests/node_modules/@openai/codex/bin/codex.js"));
  world.write(start, `#!/bin/sh\nexec '${process.execPath}' '${program}' "$@"\n`);
  world.run("chmod", ["+x", start]);
  // It runs each command in a login shell, and the system's profile resets PATH.
  symlinkSync(join(programs, "watchbill"), join(world.root, "bin/watchbill"));
  world.write(join(world.home, ".profile"), `PATH='${world.env.PATH}'\n`);
  const scripts = new Scripts();
  const address = await serve(world, (request, response) => respond(scripts, request, response));
  world.env.SCRIPTED_KEY = "made-up-for-the-scripted-model";
  world.write(join(world.home, ".codex/config.toml"), config(world, address));
  // The daemon's updater would outlive the daemon, and reach beyond loopback.
  const daemon = { updater: { autoUpdateEnabled: false } };
  world.write(join(world.home, ".codex/app-server-daemon/settings.json"), JSON.stringify(daemon));

  const trusting = async (...args: string[]): Promise<Terminal> => {
    const terminal = await Terminal.open(world, ["codex", ...args], {});
    await terminal.shows("Hooks need review");
    const isChosen = (): boolean => terminal.screen().includes("› 2. Trust all");
    // The dialog drops a key that comes as it opens, so one that moved nothing is pressed again.
    await until("the choice to be on trusting them", () => {
      if (isChosen()) return true;
      terminal.press("Down");
      return until("Down to move the choice", isChosen, 5_000);
    });
    await terminal.accept("Hooks need review");
    await terminal.shows(INPUT_BOX);
    return terminal;
  };
  return {
    harness: "codex",
    name: "Codex CLI",
    model: MODEL,
    contextWindow: 258_400,
    scripts,
    inputBox: INPUT_BOX,
    trusting,
    headless: (prompt) => run(world, "codex", ["exec", "--dangerously-bypass-hook-trust", "--", prompt]),
    prepareLaunch: async () => {
      // The window offers it only once a hook has arrived. Another project keeps that session out of the way.
      const elsewhere = world.addRepository("elsewhere");
      world.run("watchbill", ["init", "--harness", "codex"], elsewhere);
      const terminal = await trusting("--no-daemon", "--cd", elsewhere);
      const hello = scripts.on("Are the hooks trusted?", say("They are."));
      await terminal.submit(hello.prompt);
      await terminal.shows("They are.");
      await terminal.close();
    },
  };
}

/** The world lies in /tmp, which the sandbox would leave writable, estate and all. Its remotes stand for a network. */
function config(world: World, address: string): string {
  const trusted = [world.repo, join(world.home, "code/elsewhere")];
  return `model_provider = "scripted"
sandbox_mode = "workspace-write"
# This, the analytics, the plugins and the apps would reach beyond loopback.
check_for_update_on_startup = false
# An Enter that follows text at once would be taken for part of a paste.
disable_paste_burst = true

[analytics]
enabled = false

[features]
plugins = false
apps = false

[sandbox_workspace_write]
exclude_slash_tmp = true
writable_roots = ["${join(world.root, "remotes")}"]

[model_providers.scripted]
name = "Scripted"
base_url = "${address}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
${trusted.map((folder) => `\n[projects."${folder}"]\ntrust_level = "trusted"\n`).join("")}`;
}

async function respond(scripts: Scripts, incoming: IncomingMessage, response: ServerResponse): Promise<void> {
  if (incoming.url !== "/v1/responses") {
    response.writeHead(404).end();
    return;
  }
  const request = (await json(incoming)) as ResponsesRequest;
  // The CLI also makes side requests. One for a summary offers no tools, and one for a title asks for JSON.
  const isAside = !request.input.some(({ tools }) => tools?.length) || request.text?.format !== undefined;
  const { action, text, usage, headers, limit }: Step = isAside
    ? say("The story so far.")
    : await scripts.answer(heard(request));
  if (limit) return refuseForLimit(response, limit, headers);
  const item = action
    ? { call_id: `call_${randomUUID()}`, ...toolCall(action) }
    : { type: "message", role: "assistant", content: [{ type: "output_text", text }] };
  const id = `resp_${randomUUID()}`;
  const counts = usage && {
    input_tokens: usage.input,
    input_tokens_details: { cached_tokens: Math.floor(usage.input / 2) },
    output_tokens: usage.output,
    total_tokens: usage.input + usage.output,
  };
  const events = [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id, usage: counts } },
  ];
  response.writeHead(200, { "content-type": "text/event-stream", ...headers });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
}

function heard({ model, input }: ResponsesRequest): Heard {
  const textOf = ({ content, output = content ?? [] }: Item): string =>
    typeof output === "string"
      ? output
      : output.map(({ text, encrypted_content }) => text ?? encrypted_content).join("\n");
  const result = input.findLast(({ output }) => output !== undefined);
  return {
    model,
    text: input.map(textOf).join("\n"),
    // A lane gets its brief as a message from its parent.
    prompts: input.filter(({ role, type }) => role === "user" || type === "agent_message").map(textOf),
    result: result && textOf(result),
  };
}

function toolCall(action: Action): object {
  // A script that is still running after its time is left behind, and these can wait on the owner.
  const exec = (source: string): object => ({
    type: "custom_tool_call",
    name: "exec",
    input: `// @exec: {"yield_time_ms": 120000}\n${source}`,
  });
  const call = (name: string, input: unknown): string => `(await tools.${name}(${JSON.stringify(input)}))`;
  switch (action.kind) {
    case "shell":
      return exec(`text(${call("exec_command", { cmd: action.command })}.output)`);
    case "write": {
      const lines = action.content.replace(/\n$/, "").replace(/^/gm, "+");
      const patch = `*** Begin Patch\n*** Add File: ${action.path}\n${lines}\n*** End Patch\n`;
      return exec(`text(${call("apply_patch", patch)})`);
    }
    case "mcp": {
      const [name = "", namespace] = action.tool.split("/").reverse();
      if ("source" in action.input) return exec(String(action.input.source));
      if (namespace)
        return { type: "function_call", name, namespace, arguments: JSON.stringify(action.input) };
      return exec(`text(${call(`mcp__watchbill__${name}`, action.input)})`);
    }
  }
}
