import { setTimeout as pause } from "node:timers/promises";
import { expect } from "vitest";
import type { AppWindow } from "../../e2e/rig/window";
import { type Busy, sql } from "./estates";
import { drawn, PAINTED } from "./watched";

/** Nothing else is asked of the window meanwhile, so the driver's work is not in the time. */
export const QUIET_MS = 200;

/** From a click on what the selector finds, to the frame after the screen's last change, once no command is left unanswered. */
export const OPEN = `${PAINTED}
  const [selector] = arguments, send = window.fetch;
  let asked = 0, busyAt = Date.now(), lastFrame;
  window.fetch = (...request) => {
    asked++;
    return send(...request).finally(() => { asked--; busyAt = Date.now(); });
  };
  const observer = new MutationObserver(() => { lastFrame = painted().then((at) => (busyAt = at)); });
  observer.observe(document.body, { subtree: true, childList: true, characterData: true });
  const clicked = Date.now();
  document.querySelector(selector).click();
  return (async () => {
    do await new Promise((done) => setTimeout(done, 100));
    while ((await lastFrame, asked > 0 || Date.now() - busyAt < 100));
    observer.disconnect();
    window.fetch = send;
    return (await lastFrame) - clicked;
  })();`;

/** The page keeps what it has read, so each round begins with a new one. */
export async function reload(window: AppWindow): Promise<number> {
  await window.evaluate("performance.clearMarks(); window.isOld = true; setTimeout(() => location.reload())");
  await expect.poll(() => window.evaluate("return window.isOld")).toBeNull();
  return (await drawn(window))[1];
}

/** From the commit of a session's command to the graph's text having it, and to the frame that shows it. */
export async function timeEvent(
  window: AppWindow,
  { world, runs }: Busy,
  session: number,
  command: string,
  quietMs = QUIET_MS,
): Promise<{ inPage: number; painted: number }> {
  await window.evaluate(
    `${PAINTED} const [command] = arguments;
    window.shown = new Promise((done) => new MutationObserver(async (_, observer) => {
      if (!document.querySelector(".graph").textContent.includes(command)) return;
      observer.disconnect();
      done([Date.now(), await painted()]);
    }).observe(document.body, { subtree: true, childList: true, characterData: true }));`,
    command,
  );
  await pause(quietMs);
  await runs(session, command);
  await pause(quietMs);
  const [inPage, painted] = await window.evaluate<[number, number]>("return window.shown");
  // An event bears the time at which its transaction began.
  const committed = Date.parse(sql(world, `SELECT at FROM events WHERE instr(text, '${command}')`).trim());
  return { inPage: inPage - committed, painted: painted - committed };
}
