/** The real Copilot CLI from npm, sealed in a world and pointed at the scripted chat completions. */
import { realpathSync } from "node:fs";
import { basename, join } from "node:path";
import { serveChat } from "./chat";
import { type Action, type Driver, run, Scripts } from "./driver";
import { checkout, type World } from "./world";

/** The first that it lists. With a provider of the owner's own it has no default. */
const MODEL = "claude-sonnet-5.5";

export async function copilotDriver(world: World): Promise<Driver> {
  const program = realpathSync(join(checkout, "tests/node_modules/@github/copilot/npm-loader.js"));
  const start = join(world.root, "bin/copilot");
  world.write(start, `#!/bin/sh\nexec '${process.execPath}' '${program}' "$@"\n`);
  world.run("chmod", ["+x", start]);
  const scripts = new Scripts();
  Object.assign(world.env, {
    COPILOT_PROVIDER_BASE_URL: await serveChat(world, scripts, {
      toolCall,
      unwrap: (text) => text.replace(/^<current_datetime>.*?>\n\n|\n\n<system_reminder>.*$/gs, ""),
      isAside: ({ prompts }) => prompts.at(-1)?.startsWith("Please create a detailed summary") === true,
    }),
    COPILOT_PROVIDER_API_KEY: "made-up-for-the-scripted-model",
    COPILOT_MODEL: MODEL,
    // These would reach beyond loopback.
    COPILOT_OFFLINE: "true",
    COPILOT_AUTO_UPDATE: "false",
    // It would unpack 235 MB of itself into every world.
    COPILOT_PKG_CACHE_HOME: join(checkout, "tests/node_modules/.cache/copilot"),
  });
  world.write(join(world.home, ".copilot/config.json"), JSON.stringify({ trustedFolders: [world.repo] }));
  return {
    harness: "copilot",
    name: "Copilot CLI",
    model: MODEL,
    contextWindow: 872_000,
    scripts,
    inputBox: /^[❯┃] *$/m,
    headless: (prompt) => run(world, "copilot", ["--allow-all", "-p", prompt]),
    prepareLaunch: async () => {
      world.env.COPILOT_ALLOW_ALL = "1";
    },
  };
}

function toolCall(action: Action): { name: string; input: object } {
  switch (action.kind) {
    case "shell":
      return { name: "bash", input: { command: action.command, description: "Runs it" } };
    case "write":
      return { name: "create", input: { path: action.path, file_text: action.content } };
    case "mcp":
      // `ownTool` names one of the CLI's own tools, after a namespace that only Codex has.
      return {
        name: action.tool.includes("/") ? basename(action.tool) : `watchbill-${action.tool}`,
        input: action.input,
      };
  }
}
