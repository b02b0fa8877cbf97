import type { ChildProcess } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { until } from "./until";
import { killGroup, type World } from "./world";

/** An Enter that follows text too closely counts as pasted, and only breaks the line: in Gemini CLI, within 30 ms. */
export const AFTER_PASTE_MS = 400;

/** Types a line into a tmux server's current pane, and sends it. */
export async function submitThrough(tmux: (...args: string[]) => string, line: string): Promise<void> {
  tmux("send-keys", "-l", line);
  await until(`the terminal to show ${line}`, () => tmux("capture-pane", "-p", "-J").includes(line));
  await pause(AFTER_PASTE_MS);
  tmux("send-keys", "Enter");
}

/** A program in a terminal: a tmux server of its own, on a socket inside the world. */
export class Terminal {
  readonly pid: number;

  private constructor(
    private readonly world: World,
    private readonly socket: string,
    private readonly server: ChildProcess,
    session: string[],
  ) {
    this.pid = Number(this.tmux("new-session", "-d", "-P", "-F", "#{pane_pid}", ...session));
    world.views.push(() => this.screen());
    world.defer(() => this.close());
  }

  static async open(world: World, command: string[], env: Record<string, string>): Promise<Terminal> {
    const socket = join(world.root, "run", `tmux-${randomUUID().slice(0, 8)}`);
    // Kept in the foreground, so that the server cannot outlive the test run.
    const server = world.spawn("tmux", ["-D", "-f", "/dev/null", "-S", socket], { env, stdio: "ignore" });
    await until("tmux to listen", () => world.run("tmux", ["-N", "-S", socket, "show-options", "-s"]));
    return new Terminal(world, socket, server, ["-x", "140", "-y", "50", ...command]);
  }

  private tmux(...args: string[]): string {
    return this.world.run("tmux", ["-u", "-N", "-S", this.socket, ...args]);
  }

  screen(): string {
    return this.tmux("capture-pane", "-p", "-J");
  }

  async shows(expected: RegExp | string): Promise<void> {
    await until(`the terminal to show ${expected}`, () => {
      const screen = this.screen();
      if (typeof expected === "string" ? screen.includes(expected) : expected.test(screen)) {
        return true;
      }
      throw new Error(`It shows:\n${screen}`);
    });
  }

  /** Presses a key by its tmux name, such as `Escape` or `Enter`. */
  press(key: string): void {
    this.tmux("send-keys", key);
  }

  async submit(line: string): Promise<void> {
    await submitThrough((...args) => this.tmux(...args), line);
  }

  /** Takes a dialog's first choice. A dialog ignores Enter for a moment after it opens. */
  async accept(dialog: string): Promise<void> {
    await this.shows(dialog);
    await until(`"${dialog}" to be answered`, () => {
      this.press("Enter");
      return !this.screen().includes(dialog);
    });
  }

  async kill(): Promise<void> {
    process.kill(this.pid, "SIGKILL");
    await this.ended();
  }

  /** Hangs up, as closing the terminal's window does. */
  async close(): Promise<void> {
    await killGroup(this.server, "SIGTERM");
    await this.ended();
  }

  private async ended(): Promise<void> {
    await until("the terminal's program to end", () => !existsSync(`/proc/${this.pid}/cwd`));
  }
}
