/** The real Pi from npm, sealed in a world and pointed at the scripted model. */
import { realpathSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { serveChat } from "./chat";
import { type Action, type Driver, run, Scripts } from "./driver";
import { checkout, type World } from "./world";

const MODEL = "anthropic/claude-sonnet-4-5";
/** From another provider, and with no list price. */
export const OTHER_MODEL = "scripted/till-1";
const WINDOW = 200_000;

export async function piDriver(world: World): Promise<Driver> {
  const installed = (path: string): string => realpathSync(join(checkout, "tests/node_modules", path));
  const [node, program] = [".node/bin/node", "@earendil-works/pi-coding-agent/dist/bundle/cli.js"].map(
    installed,
  );
  const start = join(world.root, "bin/pi");
  world.write(start, `#!/bin/sh\nexec '${node}' '${program}' "$@"\n`);
  world.run("chmod", ["+x", start]);
  const scripts = new Scripts();
  const baseUrl = await serveChat(world, scripts, { toolCall: (action) => toolCall(world, action) });
  // Without these it would reach beyond loopback.
  Object.assign(world.env, { PI_OFFLINE: "1", PI_TELEMETRY: "0", PI_SKIP_VERSION_CHECK: "1" });
  const wire = { baseUrl, api: "openai-completions" };
  const providers = [MODEL, OTHER_MODEL].map((name) => {
    const [provider, id] = name.split("/");
    const models = [{ ...wire, id, contextWindow: WINDOW }];
    return [provider, { ...wire, apiKey: "made-up-for-the-scripted-model", models }];
  });
  const folder = join(world.home, ".pi/agent");
  world.write(join(folder, "models.json"), JSON.stringify({ providers: Object.fromEntries(providers) }));
  const [defaultProvider, defaultModel] = MODEL.split("/");
  const settings = {
    defaultProvider,
    defaultModel,
    defaultTools: ["+codemode"],
    // A scripted conversation is short, and a scripted refusal is final.
    compaction: { keepRecentTokens: 10 },
    retry: { enabled: false },
  };
  world.write(join(folder, "settings.json"), JSON.stringify(settings));
  return {
    harness: "pi",
    name: "Pi",
    model: MODEL,
    contextWindow: WINDOW,
    scripts,
    inputBox: /\/200k \(auto\)/,
    headless: (prompt) => run(world, "pi", ["--print", "--", prompt]),
  };
}

function toolCall(world: World, action: Action): { name: string; input: object } {
  switch (action.kind) {
    case "shell":
      return { name: "bash", input: { command: action.command } };
    case "write": {
      // A relative path is the harder case. Only the repository's root is known here.
      const path = action.path.startsWith(`${world.repo}/`) ? relative(world.repo, action.path) : action.path;
      return { name: "write", input: { path, content: action.content } };
    }
    case "mcp": {
      // `ownTool` names one of the CLI's own tools, after a namespace that only Codex has.
      const name = action.tool.includes("/") ? basename(action.tool) : `mcp__watchbill__${action.tool}`;
      return { name, input: action.input };
    }
  }
}
