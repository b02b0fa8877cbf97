// How an extension reaches Watchbill. This is written ahead of each CLI's own part, in one file, so it takes
// Node's modules by names that the other part has no use for.
import * as nodeChild from "node:child_process";
import * as nodeCrypto from "node:crypto";
import * as nodeEvents from "node:events";
import * as nodeFs from "node:fs";
import * as nodeNet from "node:net";

interface Installed {
  harness: string;
  program: string;
  /** What the program needs, besides the CLI's own environment. */
  env: Record<string, string>;
  /** The folder of the sockets through which sessions are woken. */
  sockets: string;
}

export declare const WATCHBILL: Installed;

/** As Claude Code would send it, but with the CLI's own names for its tools and their input. */
export interface HookEvent {
  hook_event_name:
    | "SessionStart"
    | "UserPromptSubmit"
    | "PreToolUse"
    | "PostToolUse"
    | "PostToolUseFailure"
    | "PermissionRequest"
    | "DialogOpened"
    | "DialogClosed"
    | "Interrupt"
    | "PreCompact"
    | "Stop"
    | "StopFailure"
    | "SubagentStart"
    | "SubagentStop"
    | "SessionEnd";
  session_id: string;
  cwd: string;
  transcript_path?: string;
  /** As `provider/model`. */
  model?: string;
  context_window?: number;
  /** A person is at the terminal, and the extension can put a question to them. */
  can_ask?: boolean;
  source?: "startup" | "resume" | "clear" | "compact";
  reason?: "clear" | "other";
  prompt?: string;
  tool_name?: string;
  tool_input?: unknown;
  tool_use_id?: string;
  error?: string;
  agent_id?: string;
  agent_type?: string;
  agent_transcript_path?: string;
  last_assistant_message?: string;
}

export interface HookReply {
  /** For the model. At a stop, the turn goes on with it. */
  context?: string;
  /** Why a call may not run, a prompt is dropped, or a turn may not stop yet. */
  refusal?: string;
  /** The call may run only if the person at the terminal says yes to this. */
  question?: string;
  /** The call needs no prompt of the CLI's own. */
  isAllowed?: boolean;
  /** The owner's answers to a question tool, by question. */
  answers?: Record<string, string>;
  /** Why the turn ends here. */
  halt?: string;
  /** For the person at the terminal, and not for the model. */
  warning?: string;
}

export function isInstalled(): boolean {
  return nodeFs.existsSync(WATCHBILL.program);
}

/** Never rejects. With the program gone it says nothing, and a call that it fails to judge is refused. */
export async function hook(event: HookEvent, signal?: AbortSignal): Promise<HookReply> {
  try {
    return readHookReply(await runHook(JSON.stringify(event), signal));
  } catch (cause) {
    if (event.hook_event_name !== "PreToolUse" || !isInstalled()) return {};
    const why = signal?.aborted ? "The turn was interrupted." : `Tell the owner: ${cause}`;
    return { refusal: `Watchbill: this call could not be checked, so it was not run. ${why}` };
  }
}

/** For an event that the CLI does not wait for. Nothing else in its process runs meanwhile. */
export function hookBlocking(event: HookEvent): HookReply {
  try {
    const { stdout } = nodeChild.spawnSync(WATCHBILL.program, ["hook", WATCHBILL.harness], {
      env: { ...process.env, ...WATCHBILL.env },
      input: JSON.stringify(event),
    });
    return readHookReply(stdout.toString());
  } catch {
    return {};
  }
}

/** A shell that becomes the hook once it is sent a line, and ends if none comes. */
function startHook() {
  const script = 'read -r _ && exec "$0" hook "$1"';
  const child = nodeChild.spawn("/bin/sh", ["-c", script, WATCHBILL.program, WATCHBILL.harness], {
    env: { ...process.env, ...WATCHBILL.env },
    stdio: ["pipe", "pipe", "ignore"],
  });
  // It stops reading an input that is too large, and answers all the same.
  child.stdin.on("error", () => {});
  return child.on("error", () => {});
}

let isKeepingSpare = false;
let spare: ReturnType<typeof startHook> | undefined;

/** Node takes longer to start a process than a hook takes to run, so this has it start each during the one before. */
export function keepSpareHook(isOn: boolean): void {
  isKeepingSpare = isOn;
  spare?.stdin.end();
  spare = undefined;
}

/** A spare must not keep the CLI from exiting. */
function hold(child: ReturnType<typeof startHook>, how: "ref" | "unref"): void {
  for (const part of [child, child.stdin, child.stdout]) (part as Partial<nodeNet.Socket>)[how]?.();
}

function replaceSpare(): void {
  if (!isKeepingSpare || spare) return;
  try {
    spare = startHook();
    hold(spare, "unref");
  } catch {
    // The next hook starts its own, and fails in the open if that can't be done either.
  }
}

async function runHook(input: string, signal?: AbortSignal): Promise<string> {
  signal?.throwIfAborted();
  const child = spare?.exitCode === null && !spare.signalCode ? spare : startHook();
  spare = undefined;
  hold(child, "ref");
  const printed: Buffer[] = [];
  child.stdout.on("data", (chunk) => printed.push(chunk));
  child.stdin.end(`\n${input}`, replaceSpare);
  const [status, killer] = await nodeEvents.once(child, "close", { signal }).finally(() => child.kill());
  if (status !== 0) throw new Error(`${WATCHBILL.program} ended with ${killer ?? `status ${status}`}`);
  return Buffer.concat(printed).toString();
}

function readHookReply(printed: string): HookReply {
  const { hookSpecificOutput: own = {}, reason, stopReason, systemMessage } = JSON.parse(printed || "{}");
  const verdict = own.permissionDecision ?? own.decision?.behavior;
  const why = own.permissionDecisionReason ?? own.decision?.message;
  return {
    context: own.additionalContext,
    refusal: verdict === "deny" ? why : reason,
    question: verdict === "ask" ? why : undefined,
    isAllowed: verdict === "allow",
    answers: own.decision?.updatedInput?.answers,
    halt: stopReason,
    warning: systemMessage,
  };
}

/** Takes the prompts that wake a session, until the function that it returns is called. */
export function listenForPrompts(session: string, take: (prompt: string) => void): () => void {
  const name = nodeCrypto.createHash("sha256").update(session).digest("hex").slice(0, 16);
  const path = `${WATCHBILL.sockets}/${name}`;
  const server = nodeNet.createServer(async (socket) => {
    try {
      const chunks: Buffer[] = [];
      for await (const chunk of socket) chunks.push(chunk);
      const prompt: unknown = JSON.parse(Buffer.concat(chunks).toString());
      if (typeof prompt === "string") take(prompt);
    } catch {
      // Watchbill tries again when no prompt hook follows.
    }
  });
  try {
    nodeFs.mkdirSync(WATCHBILL.sockets, { recursive: true, mode: 0o700 });
    // A process that was killed has left its socket behind.
    nodeFs.rmSync(path, { force: true });
    server.on("error", () => {});
    server.listen(path).unref();
  } catch {
    // Watchbill finds no socket, and says that the session can't be woken.
  }
  return () => server.close();
}
