import { homedir } from "node:os";
import { resolve } from "node:path";
import { isMainThread } from "node:worker_threads";
import type { Config, Plugin } from "@opencode-ai/plugin";
import type { TextPartInput } from "@opencode-ai/sdk";
import type { Event, Part, UserMessage } from "@opencode-ai/sdk/v2";
import type { HookEvent, HookReply } from "../extension/hook";
import { hook, hookBlocking, isInstalled, listenForPrompts, WATCHBILL } from "../extension/hook";

/** A tool can wait for checks, or for the owner. */
const TOOL_MILLIS = 3_600_000;

type Name = HookEvent["hook_event_name"];

interface Fields extends Partial<HookEvent> {
  compacts_at?: number;
  mcp_server?: string;
  /** The model that the settings give to the subagent that a call asks for. */
  agent_model?: string;
  running_agents?: string[];
}

/** One of OpenCode's sessions. A subagent is one too, with a parent. */
class Thread {
  readonly root: Thread;
  /** Its newest prompt, whose agent and model Watchbill's own prompts keep to. */
  prompt?: UserMessage;
  limits: Fields = {};
  /** Aborted between turns, which ends any hook that waits for the owner. */
  turn = ended();
  checks = ended();
  /** How far its newest request to the model has got. */
  step?: "asked" | "called" | "answered";
  failure?: string;
  isHalted = false;
  isCompacting = false;
  /** Words for the model, which wait for something to carry them. */
  owed?: string;
  /** The events that OpenCode does not wait for, which must not overtake each other. */
  told: Promise<unknown> = Promise.resolve();
  readonly calls = new Map<string, { fields: Fields; isAllowed?: boolean }>();
  stopListening = (): void => {};

  constructor(
    readonly id: string,
    parent?: Thread,
  ) {
    this.root = parent?.root ?? this;
  }

  get isLane(): boolean {
    return this.root !== this;
  }

  get isInTurn(): boolean {
    return !this.turn.signal.aborted;
  }

  begin(): void {
    if (!this.isInTurn) this.turn = new AbortController();
  }

  later(work: () => Promise<unknown>): void {
    this.root.told = this.root.told.then(work).catch(() => {});
  }

  withOwed(context?: string): string {
    const all = [this.owed, context].filter(Boolean).join("\n\n");
    this.owed = undefined;
    return all;
  }
}

export const Watchbill: Plugin = async ({ client, directory }) => {
  if (!isInstalled()) return {};
  const { env, argv } = process;
  // The terminal runs its sessions in a worker. A server has many clients.
  const showsOneSession = !isMainThread && (env.OPENCODE_CLIENT ?? "cli") === "cli";
  const isHeadless = isMainThread && argv.includes("run");
  const data = resolve(env.XDG_DATA_HOME || resolve(homedir(), ".local/share"), "opencode");
  const database = resolve(data, env.OPENCODE_DB || "opencode.db");
  const threads = new Map<string, Thread>();
  const created = new Set<string>();
  /** By subagent, the call that started it. */
  const spawnedBy = new Map<string, string>();
  const dialogs = new Map<string, AbortController>();
  let settings: Config & { compaction?: { auto?: boolean; reserved?: number } } = {};

  function eventOf(thread: Thread, name: Name, fields?: Fields): HookEvent {
    const model = thread.prompt?.model;
    return {
      hook_event_name: name,
      session_id: thread.root.id,
      cwd: directory,
      transcript_path: resolve(database, thread.root.id),
      model: model && `${model.providerID}/${model.modelID}`,
      ...thread.limits,
      ...(thread.isLane && {
        agent_id: thread.id,
        agent_type: thread.prompt?.agent,
        agent_transcript_path: resolve(database, thread.id),
      }),
      ...fields,
    };
  }

  function heed(thread: Thread, reply: HookReply): HookReply {
    const message = reply.warning ?? reply.halt;
    if (message && isHeadless) console.error(message);
    else if (message) client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
    if (reply.halt) {
      thread.isHalted = true;
      // Not awaited, since it waits for the call whose hook this is.
      client.session.abort({ path: { id: thread.id } }).catch(() => {});
    }
    return reply;
  }

  async function tell(thread: Thread, name: Name, fields?: Fields, signal?: AbortSignal): Promise<HookReply> {
    return heed(thread, await hook(eventOf(thread, name, fields), signal));
  }

  /** Nothing announces that a session was resumed or left, so each is seen at its first prompt. */
  async function open(id: string, prompt?: UserMessage): Promise<Thread> {
    let thread = threads.get(id);
    if (!thread) {
      const parent = (await client.session.get({ path: { id } }).catch(() => {}))?.data?.parentID;
      thread = new Thread(id, parent ? await open(parent) : undefined);
      if (threads.has(id)) return open(id, prompt);
      if (!parent) start(thread);
      threads.set(id, thread);
    }
    if (prompt) {
      thread.prompt = prompt;
      thread.checks.abort();
    }
    await thread.root.told;
    return thread;
  }

  function start(thread: Thread): void {
    const isNew = created.delete(thread.id);
    const isIdle = (it: Thread) => !it.isInTurn && it.checks.signal.aborted && !running(it).length;
    const left = [...threads.values()].filter((it) => showsOneSession && !it.isLane && isIdle(it));
    thread.later(async () => {
      for (const earlier of left) await close(earlier, isNew ? "clear" : "other");
      const source = !isNew ? "resume" : left.length ? "clear" : "startup";
      thread.owed = (await tell(thread, "SessionStart", { source })).context;
    });
    if (!isHeadless) thread.stopListening = listenForPrompts(thread.id, (text) => wake(thread, text));
  }

  async function close(root: Thread, reason: "clear" | "other"): Promise<void> {
    root.stopListening();
    for (const thread of [...threads.values()].filter((it) => it.root === root)) {
      threads.delete(thread.id);
      thread.turn.abort();
      thread.checks.abort();
    }
    await root.told;
    await tell(root, "SessionEnd", { reason });
  }

  function running(root: Thread): string[] {
    return [...threads.values()]
      .filter((it) => it.isLane && it.root === root && it.isInTurn)
      .map(({ id }) => id);
  }

  /** Without the agent, a session that plans would begin to build. */
  function promptOf({ id, prompt }: Thread, parts: TextPartInput[], noReply = false) {
    const { agent, model } = prompt ?? {};
    return { path: { id }, body: { agent, model, variant: model?.variant, parts, noReply } };
  }

  function wake(thread: Thread, text: string): void {
    thread.later(async () => {
      const { refusal, context } = await tell(thread, "UserPromptSubmit", { prompt: text });
      if (refusal) return;
      thread.isHalted = false;
      thread.begin();
      const prompt: TextPartInput = { type: "text", text, metadata: { watchbill: "prompt" } };
      await client.session.promptAsync(promptOf(thread, [...hidden(thread.withOwed(context)), prompt]));
    });
  }

  function goOn(thread: Thread, { refusal, context }: HookReply): void {
    const parts = hidden(refusal ?? context).map((part) => ({ ...part, synthetic: !refusal }));
    if (!parts.length) return;
    thread.begin();
    client.session.promptAsync(promptOf(thread, parts)).catch(() => {});
  }

  function endTurn(thread: Thread): void {
    if (!thread.isInTurn) return;
    const { step, failure, isHalted } = thread;
    thread.turn.abort();
    thread.step = thread.failure = undefined;
    if (thread.isLane) thread.later(() => tell(thread, "SubagentStop"));
    else if (isHalted) return;
    else if (failure) thread.later(() => tell(thread, "StopFailure", { error: failure }));
    else if (step !== "answered") thread.later(() => tell(thread, "Interrupt"));
    else {
      const checks = new AbortController();
      thread.checks = checks;
      thread.later(async () => {
        goOn(thread, await tell(thread, "Stop", { running_agents: running(thread) }, checks.signal));
        checks.abort();
      });
    }
  }

  function follow(thread: Thread, part: Part): void {
    if (part.type === "tool") {
      const lane = "metadata" in part.state ? part.state.metadata?.sessionId : undefined;
      if (typeof lane === "string") spawnedBy.set(lane, part.callID);
      const call = part.state.status === "error" && thread.calls.get(part.callID);
      if (!call) return;
      thread.calls.delete(part.callID);
      thread.later(() => tell(thread, "PostToolUseFailure", call.fields));
    } else if (part.type === "step-finish" && thread.step === "asked") {
      if (["tool-calls", "unknown"].includes(part.reason)) return;
      thread.step = "answered";
      if (!isHeadless || thread.isLane) return;
      // `opencode run` exits as soon as it is idle, and waits for no event. Only standing still can hold it.
      thread.turn.abort();
      goOn(thread, heed(thread, hookBlocking(eventOf(thread, "Stop", { running_agents: running(thread) }))));
    }
  }

  /** The dialog shows in the terminal too, and the first answer counts. */
  async function relay(thread: Thread, id: string, fields: Fields | undefined): Promise<HookReply> {
    // `opencode run` answers at once.
    if (isHeadless) return {};
    const shown = new AbortController();
    dialogs.set(id, shown);
    await thread.root.told;
    const signal = AbortSignal.any([shown.signal, thread.turn.signal]);
    return tell(thread, fields ? "PermissionRequest" : "DialogOpened", fields, signal);
  }

  /** The client that a plugin is given has no method for these. */
  async function answer(kind: string, id: string, verb: string, body?: object): Promise<void> {
    dialogs.delete(id);
    // biome-ignore lint/complexity/useLiteralKeys: it is protected
    await client["_client"].post({ url: `/${kind}/${id}/${verb}`, body });
  }

  function compacted(thread: Thread): void {
    if (!thread.isCompacting) return;
    thread.isCompacting = false;
    thread.later(async () => {
      thread.owed = thread.withOwed((await tell(thread, "SessionStart", { source: "compact" })).context);
    });
  }

  async function take({ type, properties }: Event): Promise<void> {
    if (type === "session.created") created.add(properties.info.id);
    const thread = "sessionID" in properties && threads.get(String(properties.sessionID));
    if (!thread) return;
    switch (type) {
      case "message.part.updated":
        return follow(thread, properties.part);
      case "session.idle":
        return endTurn(thread);
      case "session.compacted":
        return compacted(thread);
      case "session.deleted":
        return thread.isLane ? undefined : close(thread, "other");
      case "session.error": {
        const { name, data } = properties.error ?? { name: "UnknownError" };
        const { statusCode = "", message = name } = (data ?? {}) as { statusCode?: number; message?: string };
        thread.step = undefined;
        if (thread.isInTurn && name !== "MessageAbortedError")
          thread.failure = `${statusCode} ${message}`.trim();
        return;
      }
      case "permission.asked": {
        const call = thread.calls.get(properties.tool?.callID ?? "");
        const { isAllowed, refusal }: HookReply = call?.isAllowed
          ? call
          : await relay(thread, properties.id, call?.fields);
        if (!isAllowed && !refusal) return;
        return answer("permission", properties.id, "reply", {
          reply: refusal ? "reject" : "once",
          message: refusal,
        });
      }
      case "question.asked": {
        const { id, questions, tool } = properties;
        // One that takes no typed answer could read the owner's words as a yes.
        const isOpen = questions.every(({ custom }) => custom !== false);
        const fields = { tool_name: "question", tool_use_id: tool?.callID, tool_input: { questions } };
        const { answers, refusal } = await relay(thread, id, isOpen ? fields : undefined);
        if (refusal) return answer("question", id, "reject");
        if (!answers) return;
        return answer("question", id, "reply", {
          answers: questions.map((it) => [answers[it.question] ?? ""]),
        });
      }
      case "permission.replied":
      case "question.replied":
      case "question.rejected":
        dialogs.get(properties.requestID)?.abort();
        if (dialogs.delete(properties.requestID)) thread.later(() => tell(thread, "DialogClosed"));
    }
  }

  return {
    async config(config) {
      const command = [WATCHBILL.program, "mcp"];
      config.mcp = {
        ...config.mcp,
        watchbill: { type: "local", command, environment: WATCHBILL.env, timeout: TOOL_MILLIS },
      };
      settings = config;
    },

    // The plugin's types describe an earlier set of events than the one that is sent.
    event: ({ event }) => take(event as unknown as Event).catch(() => {}),

    async dispose() {
      await Promise.all([...threads.values()].filter((it) => !it.isLane).map((it) => close(it, "other")));
    },

    async "shell.env"({ sessionID }, output) {
      if (sessionID) output.env.OPENCODE_SESSION_ID = sessionID;
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const texts = parts.filter((it) => it.type === "text");
      if (texts.some(({ metadata }) => metadata?.watchbill)) return;
      const thread = await open(sessionID, message as UserMessage);
      thread.isHalted = false;
      thread.begin();
      if (thread.isLane) {
        await tell(thread, "SubagentStart", { tool_use_id: spawnedBy.get(sessionID) });
        return;
      }
      const prompt = texts.flatMap(({ text, synthetic }) => (synthetic ? [] : [text])).join("\n");
      const { context } = await tell(thread, "UserPromptSubmit", { prompt });
      // Parts are ordered by their ids, and a message's is older than its parts'.
      const place = { id: message.id.replace(/^msg/, "prt"), sessionID, messageID: message.id };
      parts.unshift(...hidden(thread.withOwed(context)).map((part) => ({ ...part, ...place })));
    },

    async "chat.params"({ sessionID, agent, message, model }) {
      const thread = threads.get(sessionID);
      // A title and a summary are asked for as other agents.
      if (!thread || agent !== message.agent) return;
      const { context, input, output }: { context: number; input?: number; output: number } = model.limit;
      const reply = Math.min(output || 32_000, 32_000);
      const usable = input
        ? input - (settings.compaction?.reserved ?? Math.min(reply, 20_000))
        : context - reply;
      thread.limits = {
        context_window: context,
        compacts_at: settings.compaction?.auto === false ? context : usable,
      };
      thread.step = "asked";
      thread.failure = undefined;
      thread.begin();
      await thread.root.told;
    },

    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      const thread = await open(sessionID);
      const { signal } = thread.turn;
      const servers = Object.keys(settings.mcp ?? {}).sort((one, other) => other.length - one.length);
      const fields: Fields = {
        tool_name: tool,
        tool_use_id: callID,
        tool_input: args,
        mcp_server: servers.find((name) => tool.startsWith(`${name.replace(/[^\w-]/g, "_")}_`)),
        agent_model: tool === "task" ? settings.agent?.[args?.subagent_type]?.model : undefined,
        cwd: resolve(directory, (tool === "bash" && args?.workdir) || "."),
      };
      thread.step = "called";
      const { refusal, question, isAllowed } = await tell(thread, "PreToolUse", fields, signal);
      // After Esc, OpenCode would still run a call that had been waiting here.
      const why = refusal ?? question ?? ((signal.aborted || thread.isHalted) && "The turn was interrupted.");
      if (why) throw new Error(why);
      thread.calls.set(callID, { fields, isAllowed });
    },

    async "tool.execute.after"({ sessionID, callID }, result) {
      const thread = threads.get(sessionID);
      const call = thread?.calls.get(callID);
      if (!thread || !call) return;
      thread.calls.delete(callID);
      await thread.root.told;
      const text = thread.withOwed((await tell(thread, "PostToolUse", call.fields)).context);
      if (!text || !result) return;
      // An MCP tool's result is still as its server gave it, and its end can yet be cut off.
      if ("content" in result && Array.isArray(result.content))
        result.content.unshift({ type: "text", text });
      else result.output += `\n\n${text}`;
      result.metadata = { ...result.metadata, watchbill: text };
    },

    async "experimental.session.compacting"({ sessionID }) {
      const thread = await open(sessionID);
      if (thread.step === "asked") thread.step = undefined;
      thread.isCompacting = !thread.isLane;
      await tell(thread, "PreCompact");
    },

    async "experimental.compaction.autocontinue"({ sessionID }) {
      const thread = await open(sessionID);
      compacted(thread);
      await thread.root.told;
      const parts = hidden(thread.withOwed());
      if (parts.length) await client.session.prompt(promptOf(thread, parts, true)).catch(() => {});
    },
  };
};

/** The model reads it, and the terminal does not show it. */
function hidden(text: string | undefined): TextPartInput[] {
  return text ? [{ type: "text", text, synthetic: true, metadata: { watchbill: "context" } }] : [];
}

function ended(): AbortController {
  const controller = new AbortController();
  controller.abort();
  return controller;
}
