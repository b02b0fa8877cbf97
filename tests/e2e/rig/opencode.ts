/** The real OpenCode from npm, sealed in a world and pointed at the scripted model. */
import { realpathSync, symlinkSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { serveChat } from "./chat";
import { type Action, type Driver, run, Scripts } from "./driver";
import { checkout, type World } from "./world";

const MODEL = "till-1";
const WINDOW = 200_000;

/** `settings` are added to the owner's own. */
export async function opencodeDriver(world: World, settings: object = {}): Promise<Driver> {
  // Its program is in its platform package, so no install script has to run.
  const program = `tests/node_modules/opencode-${process.platform}-${process.arch}/bin/opencode`;
  symlinkSync(realpathSync(join(checkout, program)), join(world.root, "bin/opencode"));
  const scripts = new Scripts();
  const baseURL = await serveChat(world, scripts, { toolCall: (action) => toolCall(world, action) });
  // These would reach beyond loopback.
  for (const part of ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"]) {
    world.env[`OPENCODE_DISABLE_${part}`] = "1";
  }
  world.env.npm_config_offline = "true";
  const limit = { context: WINDOW, output: 8000 };
  const scripted = {
    npm: "@ai-sdk/openai-compatible",
    options: { baseURL, apiKey: "made-up-for-the-scripted-model" },
    models: { [MODEL]: { limit }, "gpt-6.2-sol": { limit } },
  };
  const model = `scripted/${MODEL}`;
  world.write(
    join(world.home, ".config/opencode/opencode.json"),
    JSON.stringify({ model, enabled_providers: ["scripted"], provider: { scripted }, ...settings }),
  );
  return {
    harness: "opencode",
    name: "OpenCode",
    model,
    contextWindow: WINDOW,
    scripts,
    inputBox: /ctrl\+p commands/,
    // It puts quotes around an argument that has a space, and joins its arguments with spaces.
    headless: (prompt) => run(world, "opencode", ["run", "--auto", ...prompt.split(" ")]),
  };
}

function toolCall(world: World, action: Action): { name: string; input: object } {
  switch (action.kind) {
    case "shell":
      return { name: "bash", input: { command: action.command } };
    case "write": {
      // A relative path is the harder case. Only the repository's root is known here.
      const inRepository = relative(world.repo, action.path);
      const filePath = inRepository.startsWith(".") ? action.path : inRepository;
      return { name: "write", input: { filePath, content: action.content } };
    }
    case "mcp": {
      // `ownTool` names one of the CLI's own tools, after a namespace that only Codex has.
      const name = action.tool.includes("/") ? basename(action.tool) : `watchbill_${action.tool}`;
      return { name, input: action.input };
    }
  }
}
