import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { until } from "./until";
import type { World } from "./world";

/** A program in a terminal: a tmux server of its own, on a socket inside the world. */
export class Terminal {
  readonly pid: number;
  private readonly socket: string;

  constructor(
    private readonly world: World,
    command: string[],
    env: Record<string, string>,
  ) {
    this.socket = join(world.root, "run", `tmux-${randomUUID().slice(0, 8)}`);
    const variables = Object.entries(env).flatMap(([name, value]) => ["-e", `${name}=${value}`]);
    const size = ["-x", "140", "-y", "50"];
    const printPid = ["-P", "-F", "#{pane_pid}"];
    this.pid = Number(this.tmux("new-session", "-d", ...size, ...printPid, ...variables, ...command));
    world.views.push(() => this.screen());
    world.defer(() => this.close());
  }

  private tmux(...args: string[]): string {
    return this.world.run("tmux", ["-u", "-f", "/dev/null", "-S", this.socket, ...args]);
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
    this.tmux("send-keys", "-l", line);
    // An Enter that arrives with the text is taken as part of a paste.
    await this.shows(line);
    this.press("Enter");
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
    spawnSync("tmux", ["-S", this.socket, "kill-server"], { env: this.world.env });
    await this.ended();
  }

  private async ended(): Promise<void> {
    await until("the terminal's program to end", () => !existsSync(`/proc/${this.pid}/cwd`));
  }
}
