/**
 * A light stand-in for Claude Code, for crowding the window: a real process that feeds events to
 * the real hook.
 *
 *     const agent = new FakeAgent(world);
 *     await agent.startTurn();
 *     agent.used(120_000);
 *     await agent.beforeTool("Bash", { command: "cargo test" });
 *     const lane = await agent.startLane({ type: "Explore", description: "Find the retries", brief: "…" });
 *     await lane.finish("They are in src/retry.rs");
 *     const reply = agent.beforeTool("Bash", { command: "git push --force" }); // waits for a button
 */
import type { ChildProcess } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { killGroup, type World } from "./world";

const MODEL = "claude-sonnet-4-5";
const LANE_MODEL = "claude-haiku-4-5";

export interface HookReply {
  decision?: string;
  hookSpecificOutput?: {
    additionalContext?: string;
    permissionDecision?: string;
    permissionDecisionReason?: string;
  };
}

export interface LaneRequest {
  type: string;
  description: string;
  brief: string;
}

export interface FakeLane {
  used(tokens: number): void;
  finish(result: string): Promise<HookReply>;
}

export class FakeAgent {
  readonly transcript: string;
  private readonly process: ChildProcess;
  private readonly lanes = new Set<string>();
  private readonly waiting = new Map<string, (stdout: string, error?: string) => void>();

  constructor(
    private readonly world: World,
    private readonly cwd = world.repo,
    readonly threadId: string = randomUUID(),
  ) {
    this.transcript = join(world.home, ".claude/projects/fake", `${this.threadId}.jsonl`);
    world.write(this.transcript, "");
    const program = join(import.meta.dirname, "fake-agent-process.mjs");
    this.process = world.spawn(process.execPath, [program], {
      cwd,
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    this.process.on("message", (done: { id: string; stdout: string; error?: string }) => {
      this.waiting.get(done.id)?.(done.stdout, done.error);
    });
  }

  /** Sends one hook event. The reply is `{}` when the hook says nothing. */
  hook(name: string, fields: object = {}): Promise<HookReply> {
    const event = {
      session_id: this.threadId,
      transcript_path: this.transcript,
      cwd: this.cwd,
      hook_event_name: name,
      permission_mode: "default",
      model: MODEL,
      context_window: { context_window_size: 200_000 },
      ...fields,
    };
    return this.send(["hook", "claude"], event);
  }

  /** Runs a `watchbill` command as this session, and gives what it prints with `--json`. */
  watchbill<T = unknown>(...args: string[]): Promise<T> {
    return this.send([...args, "--json"]);
  }

  /** The same, but a refusal is a result too. */
  attempt<T = unknown>(...args: string[]): Promise<T> {
    return this.watchbill<T>(...args).catch((error) => JSON.parse(error.cause));
  }

  private send<T>(args: string[], event?: object): Promise<T> {
    const id = randomUUID();
    return new Promise((resolve, reject) => {
      this.waiting.set(id, (stdout, error) =>
        error ? reject(new Error(error, { cause: stdout })) : resolve(JSON.parse(stdout.trim() || "{}")),
      );
      this.process.send({ id, args, event });
    });
  }

  async startTurn(prompt = "Carry on."): Promise<void> {
    await this.hook("SessionStart", { source: "startup" });
    this.said("user", prompt);
    await this.hook("UserPromptSubmit", { prompt });
  }

  beforeTool(name: string, input: object): Promise<HookReply> {
    const call = { tool_name: name, tool_input: input, tool_use_id: `toolu_${randomUUID()}` };
    return this.hook("PreToolUse", call);
  }

  /** A whole shell call. The command is only reported: `effect` stands in for running it. */
  async shell(command: string, effect: () => unknown): Promise<void> {
    const call = { tool_name: "Bash", tool_input: { command }, tool_use_id: `toolu_${randomUUID()}` };
    await this.hook("PreToolUse", call);
    effect();
    await this.hook("PostToolUse", { ...call, tool_response: {} });
  }

  /** Adds a prompt or the model's words to the transcript. */
  said(role: "user" | "assistant", text: string): void {
    const content = role === "user" ? text : [{ type: "text", text }];
    append(this.transcript, role, { content });
  }

  /** Adds a reply to the transcript that puts the context at `tokens`. */
  used(tokens: number): void {
    appendReply(this.transcript, MODEL, tokens);
  }

  /** Starts a lane in the background, as Claude Code does by default. */
  async startLane({ type, description, brief }: LaneRequest): Promise<FakeLane> {
    const id = `a${randomUUID().replaceAll("-", "").slice(0, 16)}`;
    const input = { description, prompt: brief, subagent_type: type, model: "haiku" };
    const call = { tool_name: "Agent", tool_input: input, tool_use_id: `toolu_${randomUUID()}` };
    const transcript = this.transcript.replace(/\.jsonl$/, `/subagents/agent-${id}.jsonl`);
    const lane = { agent_id: id, agent_type: type };
    await this.hook("PreToolUse", call);
    this.world.write(transcript, "");
    const launched = { isAsync: true, status: "async_launched", agentId: id, resolvedModel: LANE_MODEL };
    await this.hook("PostToolUse", { ...call, tool_response: launched });
    await this.hook("SubagentStart", lane);
    this.lanes.add(id);
    return {
      used: (tokens) => appendReply(transcript, LANE_MODEL, tokens),
      finish: (result) => {
        this.lanes.delete(id);
        return this.hook("SubagentStop", {
          ...lane,
          agent_transcript_path: transcript,
          last_assistant_message: result,
        });
      },
    };
  }

  async compact(): Promise<void> {
    await this.hook("PreCompact", { trigger: "auto" });
    appendFileSync(this.transcript, `${JSON.stringify({ type: "system", subtype: "compact_boundary" })}\n`);
    await this.hook("SessionStart", { source: "compact" });
  }

  /** Tries to end the turn. The reply's `decision` is "block" if the stop was not earned. */
  stop(): Promise<HookReply> {
    const running = [...this.lanes].map((id) => ({ id, type: "subagent", status: "running" }));
    return this.hook("Stop", { background_tasks: running, session_crons: [] });
  }

  kill(): Promise<void> {
    return killGroup(this.process);
  }
}

function appendReply(transcript: string, model: string, tokens: number): void {
  const usage = { input_tokens: tokens, output_tokens: 40 };
  append(transcript, "assistant", { id: `msg_${randomUUID()}`, model, usage });
}

function append(transcript: string, role: "user" | "assistant", message: object): void {
  const line = { type: role, uuid: randomUUID(), timestamp: new Date(), message: { role, ...message } };
  appendFileSync(transcript, `${JSON.stringify(line)}\n`);
}
