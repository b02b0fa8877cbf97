/**
 * The model's side of a task's attempts. Watchbill prompts every worker in the same words, so a request
 * belongs to the attempt that it was last told of.
 *
 *     const workers = new Workers(claude.model);
 *     const attempt = workers.attempt("T-1", 1, bash("make"), finished("T-1", "It builds."));
 *     conversation(await attempt.request(0)); // what the worker was told
 */
import {
  call,
  conversation,
  type LateMove,
  type ModelRequest,
  type ModelServer,
  type Move,
  type Reply,
  Script,
  say,
} from "./model";

export const PROMPT = "Watchbill has a task for you.";
const TOLD = /task (T-\d+) for you, and this is attempt (\d+)\..*?digest (\w+)/gs;
const MOST_REPLIES = 100;

export const taskTool = (input: object): Reply => call("mcp__watchbill__task", input);

export const finished = (id: string, summary: string): Reply =>
  taskTool({ action: "report", id, result: "FINISHED", summary });

const lastTold = (request: ModelRequest): string[] => [...conversation(request).matchAll(TOLD)].at(-1) ?? [];

export class Workers {
  private readonly attempts = new Map<string, Script>();

  constructor(model: ModelServer) {
    model.scriptOn(PROMPT, ...Array<LateMove>(MOST_REPLIES).fill(async (request) => this.reply(request)));
  }

  /** The worker claims the task, with the digest that it was sent, and then makes these moves. */
  attempt(id: string, number: number, ...moves: Move[]): Pick<Script, "request"> {
    const claim: Move = (request) => taskTool({ action: "claim", id, digest: lastTold(request)[3] });
    const script = new Script(0, `${id} ${number}`, [claim, ...moves]);
    this.attempts.set(script.prompt, script);
    return script;
  }

  private reply(request: ModelRequest): Reply | Promise<Reply> {
    const [, id, number] = lastTold(request);
    const script = this.attempts.get(`${id} ${number}`);
    const move = script?.replies[script.requests.push(request) - 1] ?? say("Done.");
    return typeof move === "function" ? move(request) : move;
  }
}
