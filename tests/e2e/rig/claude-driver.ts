import { Claude } from "./claude";
import { type Action, type Driver, type Heard, run, Scripts } from "./driver";
import { bash, blocks, call, conversation, type ModelRequest, type Reply, textOf } from "./model";
import type { World } from "./world";

/** The one that it picks by itself. */
const MODEL = "claude-opus-5-6";

export async function claudeDriver(world: World): Promise<Driver> {
  const { model } = await Claude.install(world);
  const scripts = new Scripts();
  model.unscripted = async (request) => {
    const { action, text, usage } = await scripts.answer(heard(request));
    return {
      text,
      ...(action && reply(action)),
      usage: { input_tokens: usage.input, output_tokens: usage.output },
    };
  };
  return {
    harness: "claude",
    name: "Claude Code",
    model: MODEL,
    contextWindow: 1_000_000,
    scripts,
    inputBox: /❯/,
    headless: (prompt) => run(world, "claude", ["-p", prompt]),
  };
}

function heard(request: ModelRequest): Heard {
  const said = request.messages
    .filter(({ role }) => role === "user")
    .flatMap(({ content }) => blocks(content));
  const result = said.findLast(({ tool_use_id }) => tool_use_id);
  return {
    model: request.model,
    text: conversation(request),
    prompts: said.flatMap(({ text }) => text ?? []),
    result: result && textOf(result.content),
  };
}

function reply(action: Action): Reply {
  switch (action.kind) {
    case "shell":
      return bash(action.command);
    case "write":
      return call("Write", { file_path: action.path, content: action.content });
    case "mcp":
      // `ownTool` names one of the CLI's own tools, after a namespace that only Codex has.
      if (action.tool.includes("/")) return call(action.tool.replace(/.*\//, ""), action.input);
      return call(`mcp__watchbill__${action.tool}`, action.input);
  }
}
