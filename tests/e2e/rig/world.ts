/**
 * A sealed scratch machine: its own HOME and estate, and a repository with a local bare remote.
 * Nothing of the caller's environment reaches a program that runs in it.
 *
 *     const world = new World();            // in a test, `newWorld()` also cleans up
 *     world.watchbill("init", "--harness", "claude");
 *     const window = await AppWindow.open(world, { theme: "dark" });
 *     const agent = new FakeAgent(world);
 *     await agent.hook("SessionStart", { source: "startup" });
 *     await window.click("button", "Inbox");
 *     await window.screenshot("inbox-dark"); // tests/artifacts/inbox-dark.png
 *     await world.dispose();
 */
import { type ChildProcess, execFileSync, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { onTestFinished } from "vitest";
import { until } from "./until";

export const checkout = resolve(import.meta.dirname, "../../..");
/** The folder that holds both programs: the debug build's, unless `E2E_PROGRAMS` names another. */
export const programs = resolve(
  checkout,
  process.env.E2E_PROGRAMS ?? join(process.env.CARGO_TARGET_DIR ?? "target", "debug"),
);

export interface SessionRow {
  id: string;
  thread_id: string;
  harness: string;
  title: string;
  role: string;
  checkout: string;
  status: string;
  health: string;
  gate: { state: string } | null;
}

export interface ApprovalRow {
  id: string;
  state: string;
  session: string;
  summary: string;
  digest: string;
}

export interface LedgerRow {
  kind: string;
  text: string;
}

export class World {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "wb-")));
  readonly home = join(this.root, "home");
  readonly env: Record<string, string> = {
    HOME: this.home,
    WATCHBILL_HOME: join(this.home, "estate"),
    XDG_RUNTIME_DIR: join(this.root, "run"),
    TMPDIR: join(this.root, "tmp"),
    PATH: [programs, join(this.root, "bin"), "/usr/local/bin", "/usr/bin", "/bin"].join(":"),
    SHELL: "/bin/bash",
    LANG: "C.UTF-8",
    GIT_CONFIG_NOSYSTEM: "1",
  };
  readonly repo: string;
  readonly remote = join(this.root, "remotes/shop.git");
  /** What each terminal and window shows, for the report of a failed test. */
  readonly views: Array<() => string | Promise<string>> = [];
  private readonly cleanups: Array<() => unknown> = [];

  constructor() {
    for (const folder of ["home", "run", "tmp", "bin"]) {
      mkdirSync(join(this.root, folder), { mode: 0o700 });
    }
    this.write(
      join(this.home, ".gitconfig"),
      "[user]\n\tname = Owner\n\temail = owner@example.invalid\n[init]\n\tdefaultBranch = main\n",
    );
    this.repo = this.addRepository("shop");
  }

  /** Makes `~/code/<name>`, with one commit pushed to a bare remote of its own. */
  addRepository(name: string): string {
    const repo = join(this.home, "code", name);
    const remote = join(this.root, "remotes", `${name}.git`);
    this.write(join(repo, "README.md"), `# ${name}\n`);
    for (const args of [
      ["init", "--quiet", "--bare", remote],
      ["init", "--quiet"],
      ["add", "."],
      ["commit", "--quiet", "-m", "Start the project"],
      ["remote", "add", "origin", remote],
      ["push", "--quiet", "-u", "origin", "main"],
    ]) {
      this.run("git", args, repo);
    }
    return repo;
  }

  /** Writes a file; a relative path is inside the repository. */
  write(path: string, text: string): void {
    const file = resolve(this.repo ?? this.root, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }

  run(program: string, args: string[], cwd = this.repo): string {
    return execFileSync(program, args, { cwd, env: this.env, encoding: "utf8", stdio: "pipe" });
  }

  git(...args: string[]): string {
    return this.run("git", args).trim();
  }

  /** Where Watchbill puts a worktree of the connected repository. */
  worktree(name: string): string {
    const id = readFileSync(join(this.repo, ".watchbill/project-id"), "utf8").trim();
    return join(this.home, ".local/share/watchbill-worktrees", `shop-${id.slice(-8)}`, name);
  }

  remoteHead(): string {
    return this.git("--git-dir", this.remote, "rev-parse", "main");
  }

  watchbill(...args: string[]): string {
    return this.run(join(programs, "watchbill"), args);
  }

  json<T = unknown>(...args: string[]): T {
    return JSON.parse(this.watchbill(...args, "--json"));
  }

  sessions(): SessionRow[] {
    return this.json("sessions");
  }

  session(threadId: string): SessionRow | undefined {
    return this.sessions().find((session) => session.thread_id === threadId);
  }

  /** Waits for `text` in a session's transcript, which a harness writes a moment behind the model. */
  async transcribed(threadId: string, text: string): Promise<void> {
    await until(`"${text}" in the transcript`, () =>
      JSON.stringify(this.json("conversation", threadId)).includes(text),
    );
  }

  approvals(): ApprovalRow[] {
    return this.json("approvals");
  }

  ledger(): LedgerRow[] {
    return this.json("ledger");
  }

  /** Starts a process in a group of its own, which `dispose` ends along with its children. */
  spawn(program: string, args: string[], options: SpawnOptions = {}): ChildProcess {
    // An interrupted test run disposes of nothing, so the kernel is asked to end the process then.
    const child = spawn("setpriv", ["--pdeathsig", "TERM", program, ...args], {
      cwd: this.repo,
      ...options,
      env: { ...this.env, ...options.env },
      detached: true,
    });
    this.defer(() => killGroup(child));
    return child;
  }

  defer(cleanup: () => unknown): void {
    this.cleanups.push(cleanup);
  }

  async dispose(): Promise<void> {
    for (const cleanup of this.cleanups.splice(0).reverse()) await cleanup();
    await this.endLaunched();
    // A process that Watchbill has detached can still be writing there.
    await until("the world's folder to be removed", () => {
      rmSync(this.root, { recursive: true, force: true, maxRetries: 10 });
      return true;
    });
  }

  /** Runs a command on the tmux server in which Watchbill starts sessions. It starts no server. */
  tmux(...args: string[]): string {
    return this.run("tmux", ["-u", "-N", "-S", join(this.home, "estate/tmux.sock"), ...args], this.root);
  }

  /** The processes that Watchbill has started in its tmux server. */
  launched(): number[] {
    try {
      return this.tmux("list-panes", "-a", "-F", "#{pane_pid}").split("\n").filter(Boolean).map(Number);
    } catch {
      // There is no server until the first launch, and none once the last has ended.
      return [];
    }
  }

  /** That server outlives the window on purpose, so it is in no process group of the world's. */
  private async endLaunched(): Promise<void> {
    const panes = this.launched();
    if (panes.length === 0) return;
    try {
      this.tmux("kill-server");
    } catch (error) {
      if (this.launched().length > 0) throw error;
    }
    await until("the launched sessions to end", () => panes.every((pid) => !existsSync(`/proc/${pid}/cwd`)));
  }
}

/** A world that is disposed of when the running test ends. */
export function newWorld(): World {
  const world = new World();
  onTestFinished(async ({ task }) => {
    if (task.result?.state === "fail") {
      for (const view of await Promise.allSettled(world.views.map(async (read) => read()))) {
        if (view.status === "fulfilled") console.error(view.value.replace(/\s*\n/g, "\n"));
      }
    }
    await world.dispose();
  });
  return world;
}

/** Signals a process that `World.spawn` started, and its children, and waits for it to go. */
export async function killGroup(child: ChildProcess, signal: NodeJS.Signals = "SIGKILL"): Promise<void> {
  if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
  const gone = once(child, "exit");
  process.kill(-child.pid, signal);
  await gone;
}
