import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import type { Desktop } from "../../e2e/rig/desktop";
import { until } from "../../e2e/rig/until";
import { AppWindow } from "../../e2e/rig/window";
import { programs, type World } from "../../e2e/rig/world";
import { print } from "./figures";

const TICK_MS = 10;
const SETTLING_MS = 5000;
/** Long enough to hold one redraw of the times that the nodes show. */
const IDLE_MS = 30_000;

/** For a script in the page: resolves with the time, once the next frame has been painted. */
export const PAINTED =
  "const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(Date.now()))));";

/** A window, and the processes behind it. */
export interface Watched {
  window: AppWindow;
  /** From starting the program to its page's first use. */
  startMs: number;
  /** Of that, the part before the page began to load. */
  beforePageMs: number;
  /** Proportional set size in MiB, by program. */
  memory(): Map<string, number>;
  /** Milliseconds of processor time so far, by program. */
  cpu(): Map<string, number>;
}

/** When the page began to load, and how long after that it was drawn. Waiting in the page keeps the driver quiet. */
export function drawn(window: AppWindow): Promise<[origin: number, after: number]> {
  return until("the page to be drawn", () =>
    window.evaluate(`return new Promise((done) => new PerformanceObserver((marks) =>
      done([Date.now() - performance.now(), marks.getEntriesByName("drawn")[0].startTime])
    ).observe({ type: "mark", buffered: true }))`),
  );
}

export async function watch(world: World, name = "watchbill-desktop", desktop?: Desktop): Promise<Watched> {
  const [program, note] = [join(world.root, "bin/noted"), join(world.root, "run/started")];
  world.write(program, `#!/bin/bash\necho $$ $EPOCHREALTIME > '${note}'\nexec '${join(programs, name)}'\n`);
  chmodSync(program, 0o700);
  const window = await AppWindow.open(world, { program, desktop });
  const [origin, after] = await drawn(window);
  const [pid = "", started] = readFileSync(note, "utf8").split(" ");
  const beforePageMs = origin - Number(started) * 1000;
  function each(measure: (pid: string) => number): Map<string, number> {
    const totals = new Map<string, number>();
    for (const member of family(pid)) {
      const name = proc(member, "comm").trim();
      totals.set(name, (totals.get(name) ?? 0) + measure(member));
    }
    return totals;
  }
  return {
    window,
    startMs: beforePageMs + after,
    beforePageMs,
    memory: () => each((pid) => Number(/^Pss: +(\d+)/m.exec(proc(pid, "smaps_rollup"))?.[1]) / 1024),
    // User and system time, of the process and of the children that it has waited for.
    cpu: () => each((pid) => sum(stat(pid).slice(11, 15).map(Number)) * TICK_MS),
  };
}

/** Prints each program's share of a core while nothing happens, and gives their sum, in percent. */
export async function idleShare({ cpu }: Watched): Promise<number> {
  await pause(SETTLING_MS);
  const before = cpu();
  await pause(IDLE_MS);
  const shares = [...cpu()].map(([name, ms]) => {
    const share = (100 * (ms - (before.get(name) ?? 0))) / IDLE_MS;
    print(name, `${share.toFixed(2)}% of a core`);
    return share;
  });
  return sum(shares);
}

export function sum(values: Iterable<number>): number {
  return [...values].reduce((total, value) => total + value, 0);
}

function proc(pid: string, file: string): string {
  return readFileSync(`/proc/${pid}/${file}`, "utf8");
}

/** The fields of proc_pid_stat(5) that follow the program's name. */
function stat(pid: string): string[] {
  return proc(pid, "stat")
    .replace(/^.*\) /s, "")
    .split(" ");
}

function family(parent: string): string[] {
  const children = readdirSync("/proc").filter((pid) => {
    try {
      return /^\d+$/.test(pid) && stat(pid)[1] === parent;
    } catch {
      // It ended meanwhile.
      return false;
    }
  });
  return [parent, ...children.flatMap(family)];
}
