/**
 * What a scenario needs of an agent CLI, in words that belong to none of them. A driver puts the real CLI on
 * a world's PATH, and translates between these steps and its model's API.
 *
 *     const driver = await claudeDriver(world);
 *     const turn = driver.scripts.add(shell("ls"), write("a.txt", "a\n"), say("Done."));
 *     await driver.headless(turn.prompt).finished;
 *     await turn.result(0); // what the model was told about its first call
 */
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { until } from "./until";
import { killGroup, type World } from "./world";

export type Action =
  | { kind: "shell"; command: string }
  /** Makes a new file with the CLI's edit tool. The path is absolute. */
  | { kind: "write"; path: string; content: string }
  /** Calls one of Watchbill's MCP tools. */
  | { kind: "mcp"; tool: string; input: object };

export interface Usage {
  input: number;
  output: number;
}

/** One reply of the model's: a tool call, or else words that end the turn. */
export interface Step {
  action?: Action;
  text?: string;
  usage?: Usage;
  /** Added to the HTTP response. */
  headers?: Record<string, string>;
  /** Answers with status 429 and this API error instead. */
  limit?: object;
}

/** One request to the model, that offered it tools. */
export interface Heard {
  model: string;
  /** Everything in the conversation that the model can read. */
  text: string;
  /** The texts that came in the user's name, oldest first. */
  prompts: string[];
  /** The newest tool result. */
  result?: string;
}

/** A step, or a way to make one. The CLI waits for as long as that takes. */
export type Move = Step | ((heard: Heard) => Step | Promise<Step>);

export const shell = (command: string): Step => ({ action: { kind: "shell", command } });
export const write = (path: string, content: string): Step => ({ action: { kind: "write", path, content } });
export const mcp = (tool: string, input: object): Step => ({ action: { kind: "mcp", tool, input } });
export const say = (text: string, usage?: Usage): Step => ({ text, usage });
/** The model never answers, so the turn stays open. */
export const hold: Move = () => new Promise(() => {});

export interface Run {
  finished: Promise<{ code: number | null; output: string }>;
  kill(): Promise<void>;
}

export interface Driver {
  harness: string;
  /** As the window names it. */
  name: string;
  /** A model that the CLI knows, and the size of its context window. `headless` uses it. */
  model: string;
  contextWindow: number;
  scripts: Scripts;
  /** What its terminal shows once a prompt can be typed. */
  inputBox: RegExp;
  /** One turn in the repository, with none of the CLI's own permission prompts. */
  headless(prompt: string): Run;
  /** After `watchbill init`: does what the owner would, so that a launch from the window meets no dialog. */
  prepareLaunch?(): Promise<void>;
}

export class Turn {
  readonly heard: Heard[] = [];
  /** The tokens that its replies were reported to have used. */
  tokens = 0;

  constructor(
    readonly prompt: string,
    readonly moves: Move[],
  ) {}

  /** Waits for the request that the move at `index` answers. */
  request(index: number): Promise<Heard> {
    return until(`request ${index} of "${this.prompt}"`, () => this.heard[index], 90_000);
  }

  /** Waits for what the model is told about the tool call of the move at `index`. */
  async result(index: number): Promise<string> {
    const { result } = await this.request(index + 1);
    if (result === undefined) throw new Error(`No result for call ${index} of "${this.prompt}"`);
    return result;
  }
}

/** A request belongs to the turn whose prompt came last in it, so one model plays any number of sessions. */
export class Scripts {
  private readonly turns: Turn[] = [];

  add(...moves: Move[]): Turn {
    return this.on(`Carry out job number ${this.turns.length + 1}.`, ...moves);
  }

  /** For a prompt that the test does not choose. Part of that prompt is enough. */
  on(prompt: string, ...moves: Move[]): Turn {
    const turn = new Turn(prompt, moves);
    this.turns.push(turn);
    return turn;
  }

  async answer(heard: Heard): Promise<Step & { usage: Usage }> {
    const named = heard.prompts
      .map(withoutHandoff)
      .map((said) => this.turns.findLast(({ prompt }) => said.includes(prompt)));
    const turn = named.findLast(Boolean);
    const move = turn?.moves[turn.heard.push(heard) - 1] ?? say("Done.");
    const step = typeof move === "function" ? await move(heard) : move;
    const usage = step.usage ?? { input: 1200, output: 40 };
    if (turn) turn.tokens += usage.input + usage.output;
    return { ...step, usage };
  }
}

/** Serves a model's API on loopback for as long as the world lasts, and returns its address. */
export async function serve(
  world: World,
  answer: (request: IncomingMessage, response: ServerResponse) => Promise<void>,
): Promise<string> {
  const server = createServer((request, response) => {
    answer(request, response).catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  world.defer(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export function refuseForLimit(
  response: ServerResponse,
  error: object,
  headers?: Record<string, string>,
): void {
  response.writeHead(429, { "content-type": "application/json", ...headers });
  response.end(JSON.stringify({ type: "error", error }));
}

export function run(world: World, program: string, args: string[]): Run {
  const child = world.spawn(program, args, { stdio: ["ignore", "pipe", "pipe"] });
  const outputs = [child.stdout, child.stderr].map((pipe) => (pipe ? text(pipe) : ""));
  let printed = `${program} is still running.`;
  const finished = Promise.all([once(child, "exit"), ...outputs]).then(([[code], ...output]) => {
    printed = output.join("");
    return { code, output: printed };
  });
  world.views.push(() => printed);
  return { finished, kill: () => killGroup(child) };
}

/** A handoff repeats the prompts of the session before, which name that session's scripts. */
export const withoutHandoff = (said: string): string =>
  said.replace(/^(WATCHBILL OWNER request .+)\n[\s\S]*?\n\1 END$/gm, "");
