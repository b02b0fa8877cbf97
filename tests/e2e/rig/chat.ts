/** The scripted model as an OpenAI chat-completions API, which Pi, Copilot CLI and OpenCode can each be pointed at. */
import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { type Action, type Heard, refuseForLimit, type Scripts, type Step, say, serve } from "./driver";
import type { World } from "./world";

export interface ChatRequest {
  model: string;
  stream?: boolean;
  tools?: unknown[];
  messages: Array<{ role: string; content?: string | null | Array<{ text?: string }> }>;
}

/** Where one CLI differs from the others. */
export interface ChatDialect {
  toolCall(action: Action): { name: string; input: object };
  /** Takes a text in the user's name out of what the CLI has wrapped it in. */
  unwrap?(text: string): string;
  /** A side request, as for a summary, that offers tools all the same. One that offers none is always taken for one. */
  isAside?(heard: Heard): boolean;
}

/** Returns the API's base URL. Half of each reply's input is reported as cached. */
export async function serveChat(world: World, scripts: Scripts, dialect: ChatDialect): Promise<string> {
  const address = await serve(world, async (incoming, response) => {
    if (incoming.url !== "/v1/chat/completions") {
      response.writeHead(404).end();
      return;
    }
    const request = (await json(incoming)) as ChatRequest;
    const said = heard(request, dialect);
    const isAside = !request.tools?.length || dialect.isAside?.(said);
    const step = isAside ? say("The story so far.") : await scripts.answer(said);
    if (step.limit) return refuseForLimit(response, step.limit, step.headers);
    reply(response, request, step, dialect);
  });
  return `${address}/v1`;
}

function heard({ model, messages }: ChatRequest, { unwrap = (text) => text }: ChatDialect): Heard {
  const texts = ({ content }: ChatRequest["messages"][number]): string[] =>
    typeof content === "string" ? [content] : (content ?? []).flatMap(({ text }) => text ?? []);
  const result = messages.findLast(({ role }) => role === "tool");
  return {
    model,
    text: messages.flatMap(texts).join("\n"),
    prompts: messages
      .filter(({ role }) => role === "user")
      .flatMap(texts)
      .map((text) => unwrap(text)),
    result: result && texts(result).join("\n"),
  };
}

function reply(response: ServerResponse, request: ChatRequest, step: Step, dialect: ChatDialect): void {
  const call = step.action && dialect.toolCall(step.action);
  const message = {
    role: "assistant",
    content: step.text ?? null,
    tool_calls: call && [
      {
        index: 0,
        id: `call_${randomUUID()}`,
        type: "function",
        function: { name: call.name, arguments: JSON.stringify(call.input) },
      },
    ],
  };
  const { input, output } = step.usage ?? { input: 0, output: 0 };
  const usage = {
    prompt_tokens: input,
    prompt_tokens_details: { cached_tokens: Math.floor(input / 2) },
    completion_tokens: output,
    total_tokens: input + output,
  };
  const finish_reason = call ? "tool_calls" : "stop";
  const head = {
    id: `chatcmpl-${randomUUID()}`,
    created: Math.floor(Date.now() / 1000),
    model: request.model,
  };
  const type = request.stream ? "text/event-stream" : "application/json";
  response.writeHead(200, { "content-type": type, ...step.headers });
  if (!request.stream) {
    const choices = [{ index: 0, message, finish_reason }];
    response.end(JSON.stringify({ ...head, object: "chat.completion", choices, usage }));
    return;
  }
  const chunks = [
    { choices: [{ index: 0, delta: message, finish_reason: null }] },
    { choices: [{ index: 0, delta: {}, finish_reason }] },
    { choices: [], usage },
  ].map((chunk) => JSON.stringify({ ...head, object: "chat.completion.chunk", ...chunk }));
  response.end([...chunks, "[DONE]"].map((data) => `data: ${data}\n\n`).join(""));
}
