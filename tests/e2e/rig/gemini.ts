/** The real Gemini CLI from npm, sealed in a world and pointed at a scripted `streamGenerateContent`. */
import { randomUUID } from "node:crypto";
import { realpathSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { basename, join, relative } from "node:path";
import { json } from "node:stream/consumers";
import {
  type Action,
  type Driver,
  type Heard,
  refuseForLimit,
  run,
  Scripts,
  type Step,
  serve,
} from "./driver";
import { checkout, type World } from "./world";

/** By default it asks a small model to rate each prompt, and gives a hard one to this. */
const MODEL = "gemini-3.1-pro-preview";
const RATED_HARD = JSON.stringify({ complexity_reasoning: "It takes several steps.", complexity_score: 95 });

interface Part {
  text?: string;
  functionResponse?: { response: Record<string, unknown> };
}

interface GenerateRequest {
  contents: Array<{ role: string; parts: Part[] }>;
  tools?: Array<{ functionDeclarations?: unknown[] }>;
  generationConfig?: object;
}

/** `allowed` are the tools that it may use without a prompt of its own. */
export async function geminiDriver(
  world: World,
  allowed = ["run_shell_command", "write_file", "replace"],
): Promise<Driver> {
  const program = realpathSync(join(checkout, "tests/node_modules/@google/gemini-cli/bundle/gemini.js"));
  const start = join(world.root, "bin/gemini");
  world.write(start, `#!/bin/sh\nexec '${process.execPath}' '${program}' "$@"\n`);
  world.run("chmod", ["+x", start]);
  const scripts = new Scripts();
  // The window starts sessions too, and they must find the same model.
  Object.assign(world.env, {
    GOOGLE_GEMINI_BASE_URL: await serve(world, (request, response) =>
      generate(world, scripts, request, response),
    ),
    GEMINI_API_KEY: "made-up-for-the-scripted-model",
  });
  const settings = {
    security: { auth: { selectedType: "gemini-api-key" } },
    // These would reach beyond loopback.
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    privacy: { usageStatisticsEnabled: false },
    tools: { allowed, useRipgrep: false },
  };
  world.write(
    join(world.home, ".gemini/settings.json"),
    `// The owner's own\n${JSON.stringify(settings, null, 2)}\n`,
  );
  world.write(
    join(world.home, ".gemini/trustedFolders.json"),
    JSON.stringify({ [world.repo]: "TRUST_FOLDER" }),
  );
  return {
    harness: "gemini",
    name: "Gemini CLI",
    model: MODEL,
    contextWindow: 1_048_576,
    scripts,
    inputBox: /Type your message/,
    headless: (prompt) => run(world, "gemini", ["--yolo", "-p", prompt]),
  };
}

async function generate(
  world: World,
  scripts: Scripts,
  incoming: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const [, model = "", method] = incoming.url?.match(/\/models\/([^:]+):(\w+)/) ?? [];
  if (method !== "streamGenerateContent" && method !== "generateContent") {
    response.writeHead(404).end();
    return;
  }
  const request = (await json(incoming)) as GenerateRequest;
  // The CLI also makes side requests, for summaries and the like. They offer no tools.
  const hasTools = request.tools?.some(({ functionDeclarations }) => functionDeclarations?.length);
  const asksForRating = JSON.stringify(request.generationConfig ?? {}).includes("complexity_score");
  const aside: Step = {
    text: asksForRating ? RATED_HARD : "<state_snapshot>The story so far.</state_snapshot>",
  };
  const { action, text, usage, limit } = hasTools ? await scripts.answer(heard(model, request)) : aside;
  if (limit) return refuseForLimit(response, limit);
  const part = action ? { functionCall: { id: randomUUID(), ...functionCall(world, action) } } : { text };
  const reply = JSON.stringify({
    candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP", index: 0 }],
    modelVersion: model,
    usageMetadata: usage && {
      promptTokenCount: usage.input,
      candidatesTokenCount: usage.output,
      totalTokenCount: usage.input + usage.output,
    },
  });
  const streams = method === "streamGenerateContent";
  response.writeHead(200, { "content-type": streams ? "text/event-stream" : "application/json" });
  response.end(streams ? `data: ${reply}\n\n` : reply);
}

function heard(model: string, { contents }: GenerateRequest): Heard {
  const textOf = ({ text, functionResponse }: Part): string =>
    text ?? Object.values(functionResponse?.response ?? {}).join("\n");
  const said = contents.filter(({ role }) => role === "user").flatMap(({ parts }) => parts);
  const result = said.findLast(({ functionResponse }) => functionResponse);
  return {
    model,
    text: contents.flatMap(({ parts }) => parts.map(textOf)).join("\n"),
    prompts: said.flatMap(({ text }) => text ?? []),
    result: result && textOf(result),
  };
}

function functionCall(world: World, action: Action): { name: string; args: object } {
  switch (action.kind) {
    case "shell":
      return { name: "run_shell_command", args: { command: action.command } };
    case "write": {
      // Its models often give a relative path, which is the harder case. Only the repository's root is known here.
      const inRepository = relative(world.repo, action.path);
      const file_path = inRepository.startsWith(".") ? action.path : inRepository;
      return { name: "write_file", args: { file_path, content: action.content } };
    }
    case "mcp":
      // `ownTool` names one of the CLI's own tools, after a namespace that only Codex has.
      if (action.tool.includes("/")) return { name: basename(action.tool), args: action.input };
      // The CLI adds this parameter to every tool's schema, and passes it on to the server.
      return { name: `mcp_watchbill_${action.tool}`, args: { ...action.input, wait_for_previous: true } };
  }
}
