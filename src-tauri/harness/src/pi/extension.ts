import { homedir } from "node:os";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { ExtensionAPI, ExtensionContext, ToolResultEvent } from "@earendil-works/pi-coding-agent";
import type { HookEvent } from "../extension/hook";
import { hook, isInstalled, keepSpareHook, listenForPrompts, WATCHBILL } from "../extension/hook";

/** A tool can wait for checks, or for the owner. */
const TOOL_SECONDS = 3600;

type Call = Pick<ToolResultEvent, "toolName" | "toolCallId"> & { input: object };

export default function watchbill(pi: ExtensionAPI): void {
  if (!isInstalled()) return;
  let stopListening = (): void => {};
  /** The prompt that Watchbill last sent. */
  let waking: string | undefined;
  let isAnnounced = false;
  let isLooping = false;
  /** Why Watchbill is ending this turn. */
  let halt: string | undefined;
  let failure: string | undefined;
  let isInDialog = false;
  let dialogs: Promise<unknown> = Promise.resolve();

  async function tell(
    ctx: ExtensionContext,
    name: HookEvent["hook_event_name"],
    fields: Partial<HookEvent> = {},
    signal?: AbortSignal,
  ) {
    const event: HookEvent = {
      hook_event_name: name,
      session_id: ctx.sessionManager.getSessionId(),
      cwd: ctx.cwd,
      transcript_path: ctx.sessionManager.getSessionFile(),
      model: ctx.model && `${ctx.model.provider}/${ctx.model.id}`,
      context_window: ctx.model?.contextWindow,
      // In RPC mode a program answers the dialogs.
      can_ask: ctx.mode === "tui",
      ...fields,
    };
    const reply = await hook(event, signal);
    const warning = reply.warning ?? reply.halt;
    if (warning && ctx.hasUI) ctx.ui.notify(warning, "warning");
    else if (warning) console.error(warning);
    halt ??= reply.halt;
    return reply;
  }

  /** A message of its own leaves a tool's output as it was, and reaches the model from within a script too. */
  function add(content: string | undefined, deliverAs?: "steer" | "nextTurn"): void {
    if (content) pi.sendMessage(note(content), deliverAs ? { deliverAs } : { triggerTurn: false });
  }

  pi.on("session_start", async ({ reason }, ctx) => {
    keepSpareHook(true);
    if (ctx.hasUI) {
      stopListening = listenForPrompts(ctx.sessionManager.getSessionId(), (prompt) => {
        waking = prompt;
        pi.sendUserMessage(prompt, { deliverAs: "followUp" });
      });
    }
    if (reason === "reload") return;
    const hasPast = ctx.sessionManager.getEntries().some(({ type }) => type === "message");
    const source = reason === "new" || reason === "fork" ? "clear" : hasPast ? "resume" : "startup";
    add((await tell(ctx, "SessionStart", { source })).context);
  });

  pi.on("session_shutdown", async ({ reason }, ctx) => {
    stopListening();
    keepSpareHook(false);
    if (reason === "reload") return;
    await tell(ctx, "SessionEnd", { reason: reason === "new" || reason === "fork" ? "clear" : "other" });
  });

  // Only here can a prompt be dropped, or one be seen that joins a running turn. Any other may yet start none.
  pi.on("input", async ({ text, streamingBehavior }, ctx) => {
    isAnnounced = false;
    if (text !== waking && !streamingBehavior) return;
    const { refusal, context } = await tell(ctx, "UserPromptSubmit", { prompt: text });
    if (refusal) return { action: "handled" };
    isAnnounced = ctx.isIdle();
    add(context, isAnnounced ? "nextTurn" : "steer");
  });

  pi.on("before_agent_start", async (event, ctx) => {
    const prompt = "prompt" in event ? event.prompt : "";
    if (!isAnnounced) add((await tell(ctx, "UserPromptSubmit", { prompt })).context, "nextTurn");
    isAnnounced = false;
  });

  pi.on("tool_call", async (event, ctx) => {
    if (halt) return { block: true, reason: halt };
    const { signal } = ctx;
    const { refusal, question } = await tell(ctx, "PreToolUse", call(event, ctx), signal);
    if (refusal) return { block: true, reason: refusal };
    if (!question) return;
    const asked = JSON.stringify("command" in event.input ? event.input.command : event.input);
    // No comes first, since an Enter that was meant for a prompt would choose it.
    const answer = await ctx.ui.select(`${question}\n\n${event.toolName} ${asked}`, ["No", "Yes"], {
      signal,
    });
    if (answer !== "Yes") return { block: true, reason: "Watchbill: the owner said no in the terminal." };
  });

  pi.on("tool_result", async (event, ctx) => {
    add((await tell(ctx, event.isError ? "PostToolUseFailure" : "PostToolUse", call(event, ctx))).context);
  });

  // Calls run side by side, so a turn is ended only once they all have.
  pi.on("turn_end", ({ message }, ctx) => {
    failure = message.role === "assistant" ? message.errorMessage : undefined;
    if (halt) ctx.abort();
  });

  pi.on("agent_before_settle", async (event, ctx) => {
    if (event.outcome === "error") await tell(ctx, "StopFailure", { error: failure });
    if (event.outcome === "aborted") await tell(ctx, "Interrupt");
    if (event.outcome !== "completed" || event.continue || ctx.hasPendingMessages()) return;
    const { refusal, context } = await tell(ctx, "Stop");
    const content = refusal ?? context;
    if (!content) return;
    const entry = { type: "custom_message" as const, ...note(content), display: Boolean(refusal) };
    return { entries: [...event.entries, entry], continue: true };
  });

  pi.on("agent_settled", async ({ aborted }, ctx) => {
    if (aborted && !halt) await tell(ctx, "Interrupt");
    halt = undefined;
  });

  pi.on("agent_start", () => {
    isLooping = true;
  });
  pi.on("agent_end", () => {
    isLooping = false;
  });
  pi.on("session_before_compact", async (_, ctx) => {
    await tell(ctx, "PreCompact");
  });
  pi.on("session_compact", async ({ willRetry }, ctx) => {
    const { context } = await tell(ctx, "SessionStart", { source: "compact" });
    // Steering reaches the very next request, but would cause one where none is due.
    add(context, isLooping || willRetry ? "steer" : undefined);
  });

  // Pi does not wait for these two, which must not overtake each other.
  pi.on("ui_prompt_start", (_, ctx) => {
    isInDialog = !ctx.isIdle();
    if (isInDialog) dialogs = dialogs.then(() => tell(ctx, "DialogOpened")).catch(() => {});
  });
  pi.on("ui_prompt_end", (_, ctx) => {
    if (isInDialog) dialogs = dialogs.then(() => tell(ctx, "DialogClosed")).catch(() => {});
  });

  // Pi would take a `$` in a value for a variable.
  const env = Object.entries(WATCHBILL.env).map(([name, value]) => [name, value.split("$").join("$$")]);
  pi.registerMcpServer("watchbill", {
    command: WATCHBILL.program,
    args: ["mcp"],
    env: Object.fromEntries(env),
    exposure: "direct",
    timeout: TOOL_SECONDS,
  });
}

function note(content: string) {
  return { customType: "watchbill", content, display: false };
}

function call({ toolName, toolCallId, input }: Call, { cwd }: ExtensionContext): Partial<HookEvent> {
  const isFile = ["read", "write", "edit"].includes(toolName) && "path" in input;
  const tool_input = isFile ? { ...input, path: located(String(input.path), cwd) } : input;
  return { tool_name: toolName, tool_use_id: toolCallId, tool_input };
}

/** As Pi's own tools find a file. */
function located(path: string, cwd: string): string {
  if (path.startsWith("file://")) return resolve(fileURLToPath(path));
  return resolve(
    cwd,
    path.replace(/^~(?=\/|$)/, () => homedir()),
  );
}
