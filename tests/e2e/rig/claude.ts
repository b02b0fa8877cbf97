/**
 * The real Claude Code from npm, sealed in a world and pointed at a scripted model.
 *
 *     const claude = await Claude.install(world);
 *     const turn = claude.model.script(bash("ls"), say("Done."));
 *     await claude.headless(turn.prompt).finished;
 *     const { terminal } = await claude.interactive();
 *     await terminal.submit(turn.prompt);
 */
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync, realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { ModelServer } from "./model";
import { Terminal } from "./terminal";
import { checkout, killGroup, type World } from "./world";

const MADE_UP_KEY = "sk-ant-made-up-for-the-scripted-model";

export interface HeadlessRun {
  threadId: string;
  finished: Promise<{ code: number | null; output: string }>;
  kill(): Promise<void>;
}

export class Claude {
  private constructor(
    private readonly world: World,
    readonly model: ModelServer,
  ) {}

  /**
   * Puts `claude` on the world's PATH, past its onboarding, with `settings` as the user's. Only permissions depart
   * from its defaults: auto mode needs a safety check that runs on Anthropic's own servers.
   */
  static async install(
    world: World,
    settings: object = { permissions: { defaultMode: "default", allow: ["Bash", "Write", "Edit"] } },
  ): Promise<Claude> {
    const platform = `@anthropic-ai/claude-code-${process.platform}-${process.arch}`;
    const program = realpathSync(join(checkout, "tests/node_modules", platform, "claude"));
    symlinkSync(program, join(world.root, "bin/claude"));
    const claude = new Claude(world, await ModelServer.start(world));
    // The window starts sessions too, and they must find the same model.
    Object.assign(world.env, claude.env);
    world.write(claude.settingsFile, `${JSON.stringify(settings, null, 2)}\n`);
    world.write(
      join(world.home, ".claude.json"),
      JSON.stringify({
        hasCompletedOnboarding: true,
        // Otherwise a later session can open on a dialog that offers auto mode.
        hasSeenAutoDefaultNudge: true,
        customApiKeyResponses: { approved: [MADE_UP_KEY.slice(-20)], rejected: [] },
        projects: { [world.repo]: { hasTrustDialogAccepted: true } },
      }),
    );
    return claude;
  }

  get settingsFile(): string {
    return join(this.world.home, ".claude/settings.json");
  }

  /** Then an idle session stays idle, unless it is in a terminal that Watchbill made. */
  closeSocket(): void {
    const settings = JSON.parse(readFileSync(this.settingsFile, "utf8"));
    this.world.write(this.settingsFile, JSON.stringify({ ...settings, crossSessionInbound: "refuse" }));
  }

  private get env(): Record<string, string> {
    return {
      ANTHROPIC_BASE_URL: this.model.url,
      ANTHROPIC_API_KEY: MADE_UP_KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    };
  }

  headless(prompt: string, ...args: string[]): HeadlessRun {
    const threadId = randomUUID();
    const child = this.world.spawn("claude", ["-p", prompt, "--session-id", threadId, ...args], {
      env: this.env,
      stdio: ["ignore", "pipe", "pipe"],
    });
    const outputs = [child.stdout, child.stderr].map((pipe) => (pipe ? text(pipe) : ""));
    const finished = Promise.all([once(child, "exit"), ...outputs]).then(([[code], ...output]) => ({
      code,
      output: output.join(""),
    }));
    return { threadId, finished, kill: () => killGroup(child) };
  }

  /** Opens a session in a terminal, or resumes one, and waits for its input box. */
  async interactive(
    options: { resume?: string; args?: string[] } = {},
  ): Promise<{ threadId: string; terminal: Terminal }> {
    const threadId = options.resume ?? randomUUID();
    const which = options.resume ? "--resume" : "--session-id";
    const command = ["claude", which, threadId, ...(options.args ?? [])];
    const terminal = await Terminal.open(this.world, command, this.env);
    await terminal.shows(/❯/);
    return { threadId, terminal };
  }
}
