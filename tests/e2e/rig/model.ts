/**
 * A Messages API server on loopback that plays scripts and records what the model was sent.
 *
 *     const turn = model.script(bash("git push --force"), say("Done."));
 *     await claude.headless(turn.prompt).finished;
 *     turn.toolResult(0); // what the model was told about its first call
 *
 * A request belongs to the script whose prompt came last in it, so one server plays any number of
 * sessions, turns and subagents.
 */
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { refuseForLimit, withoutHandoff } from "./driver";
import { until } from "./until";
import type { World } from "./world";

const RATE_LIMITED = {
  type: "rate_limit_error",
  message: "This request would exceed your account's rate limit.",
};

interface Block {
  type: string;
  text?: string;
  content?: string | Block[];
  tool_use_id?: string;
  is_error?: boolean;
}

export interface ModelRequest {
  model: string;
  stream?: boolean;
  tools?: Array<{ name: string }>;
  messages: Array<{ role: string; content: string | Block[] }>;
}

export interface Reply {
  text?: string;
  tool?: { name: string; input: object };
  model?: string;
  /** In the API's words. */
  usage?: Record<string, unknown>;
  /** Never finishes the reply: any `text` is streamed, and then the connection stays open. */
  hold?: boolean;
  /** Answers with this HTTP status and an API error instead. */
  status?: number;
  /** Answers with status 429, a rate limit error and these headers instead. */
  limit?: Record<string, string>;
}

/** A reply, or a way to make one from what the model has been sent. */
export type Move = Reply | ((request: ModelRequest) => Reply);
/** The CLI waits for as long as it takes. */
export type LateMove = (request: ModelRequest) => Promise<Reply>;

export const say = (text: string): Reply => ({ text });
export const call = (name: string, input: object): Reply => ({ tool: { name, input } });
export const bash = (command: string): Reply => call("Bash", { command });
export const hold = (text?: string): Reply => ({ text, hold: true });

export function blocks(content: string | Block[] = []): Block[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

export function textOf(content: string | Block[] | undefined): string {
  return blocks(content)
    .map((block) => block.text ?? textOf(block.content))
    .join("\n");
}

/** Everything in a request's conversation that the model can read. */
export function conversation(request: ModelRequest): string {
  return request.messages.map((message) => textOf(message.content)).join("\n");
}

export class Script {
  readonly requests: ModelRequest[] = [];
  /** The tokens that its replies were reported to have used. */
  tokens = 0;

  constructor(
    readonly id: number,
    readonly prompt: string,
    readonly replies: Array<Move | LateMove>,
  ) {}

  /** Waits for the request that the reply at `index` answers. */
  request(index: number): Promise<ModelRequest> {
    return until(`request ${index} of "${this.prompt}"`, () => this.requests[index]);
  }

  /** Waits for what the model is told about the tool call of the reply at `index`. */
  async toolResult(index: number): Promise<{ text: string; failed: boolean }> {
    const request = await this.request(index + 1);
    const result = request.messages
      .flatMap((message) => blocks(message.content))
      .find((block) => block.tool_use_id === this.toolUseId(index));
    if (!result) throw new Error(`No result for call ${index} of "${this.prompt}"`);
    return { text: textOf(result.content), failed: result.is_error === true };
  }

  toolUseId(index: number): string {
    return `toolu_${this.id}_${index}`;
  }
}

export class ModelServer {
  /** Answers a request that offers tools and belongs to no script. */
  unscripted?: (request: ModelRequest) => Promise<Reply>;
  private readonly scripts: Script[] = [];
  private replies = 0;
  private readonly server = createServer((request, response) => {
    this.serve(request, response).catch(() => response.destroy());
  });

  static async start(world: World): Promise<ModelServer> {
    const model = new ModelServer();
    await once(model.server.listen(0, "127.0.0.1"), "listening");
    world.defer(() => model.server.close().closeAllConnections());
    return model;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  script(...replies: Array<Move | LateMove>): Script {
    return this.scriptOn(`Carry out job number ${this.scripts.length + 1}.`, ...replies);
  }

  /** A script for a prompt that the test does not choose. Part of that prompt is enough. */
  scriptOn(prompt: string, ...replies: Array<Move | LateMove>): Script {
    const script = new Script(this.scripts.length + 1, prompt, replies);
    this.scripts.push(script);
    return script;
  }

  private scriptFor(request: ModelRequest): Script | undefined {
    // The CLI also makes side requests, for titles and the like. They offer no tools.
    if (!request.tools?.length) return undefined;
    const prompts = request.messages
      .filter((message) => message.role === "user")
      .flatMap((message) => blocks(message.content));
    for (const { text } of prompts.reverse()) {
      const script = this.scripts.find(({ prompt }) => withoutHandoff(text ?? "").includes(prompt));
      if (script) return script;
    }
    return undefined;
  }

  private async serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    if (incoming.url?.split("?")[0] !== "/v1/messages") return refuse(response, 404);
    const request = (await json(incoming)) as ModelRequest;
    const script = this.scriptFor(request);
    const index = script ? script.requests.push(request) - 1 : 0;
    const move = script?.replies[index] ?? (request.tools?.length && !script ? this.unscripted : undefined);
    const reply = typeof move === "function" ? await move(request) : (move ?? say("Done."));
    if (reply.status) return refuse(response, reply.status);
    if (reply.limit) return refuseForLimit(response, RATE_LIMITED, reply.limit);
    if (reply.hold && reply.text === undefined) return;

    const message = {
      id: `msg_${++this.replies}`,
      type: "message",
      role: "assistant",
      model: reply.model ?? request.model,
      content: [],
      stop_reason: null,
      usage: { input_tokens: 1200, output_tokens: 40, ...reply.usage },
    };
    const counts = Object.values(message.usage).filter((count) => typeof count === "number");
    if (script) script.tokens += counts.reduce((sum, count) => sum + count);
    if (!request.stream) {
      const content = [{ type: "text", text: reply.text ?? "Done." }];
      response.writeHead(200, { "content-type": "application/json" });
      response.end(JSON.stringify({ ...message, content, stop_reason: "end_turn" }));
      return;
    }
    stream(response, message, reply, script?.toolUseId(index) ?? `toolu_${message.id}`);
  }
}

function refuse(response: ServerResponse, status: number): void {
  const error = { type: "invalid_request_error", message: "Refused by the script" };
  response.writeHead(status, { "content-type": "application/json" });
  response.end(JSON.stringify({ type: "error", error }));
}

function stream(
  response: ServerResponse,
  message: { usage: object },
  { text, tool, hold }: Reply,
  toolUseId: string,
): void {
  const send = (type: string, fields: object = {}): void => {
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  };
  const parts: Array<[start: object, delta: object]> = [];
  if (text !== undefined) {
    parts.push([
      { type: "text", text: "" },
      { type: "text_delta", text },
    ]);
  }
  if (tool) {
    parts.push([
      { type: "tool_use", id: toolUseId, name: tool.name, input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(tool.input) },
    ]);
  }
  response.writeHead(200, { "content-type": "text/event-stream" });
  send("message_start", { message });
  for (const [index, [start, delta]] of parts.entries()) {
    send("content_block_start", { index, content_block: start });
    send("content_block_delta", { index, delta });
    if (hold) return;
    send("content_block_stop", { index });
  }
  const delta = { stop_reason: tool ? "tool_use" : "end_turn" };
  send("message_delta", { delta, usage: message.usage });
  send("message_stop");
  response.end();
}
