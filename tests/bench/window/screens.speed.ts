import { setTimeout as pause } from "node:timers/promises";
import { expect, test } from "vitest";
import type { AppWindow } from "../../e2e/rig/window";
import { aged } from "./estates";
import { Figures } from "./figures";
import { drawn, PAINTED, watch } from "./watched";

const ROUNDS = 9;
/** What each screen must show. Sessions opens with the page. */
const SCREENS = {
  Inbox: /Nothing/,
  Tasks: /task/,
  Handoffs: /handoff/,
  Peers: /MAIN/,
  Ledger: /Finished step 1000*\b/,
  Settings: /shop/,
};

/** From the click to the frame after the screen's last change, once no command is left unanswered. */
const OPEN = `${PAINTED}
  const [screen] = arguments, send = window.fetch;
  let asked = 0, busyAt = Date.now(), lastFrame;
  window.fetch = (...request) => {
    asked++;
    return send(...request).finally(() => { asked--; busyAt = Date.now(); });
  };
  const observer = new MutationObserver(() => { lastFrame = painted().then((at) => (busyAt = at)); });
  observer.observe(document.body, { subtree: true, childList: true, characterData: true });
  const clicked = Date.now();
  document.querySelector("nav [aria-label=" + screen + "]").click();
  return (async () => {
    do await new Promise((done) => setTimeout(done, 100));
    while ((await lastFrame, asked > 0 || Date.now() - busyAt < 100));
    observer.disconnect();
    window.fetch = send;
    return (await lastFrame) - clicked;
  })();`;

/** The page keeps what it has read, so each round begins with a new one. */
async function reload(window: AppWindow): Promise<number> {
  await window.evaluate("performance.clearMarks(); window.isOld = true; setTimeout(() => location.reload())");
  await expect.poll(() => window.evaluate("return window.isOld")).toBeNull();
  return (await drawn(window))[1];
}

test("opening each screen, at 1,000,000 events against 1,000", async () => {
  const windows = {
    "1,000": (await watch(await aged(1_000, 10))).window,
    "1,000,000": (await watch(await aged(1_000_000, 10_000))).window,
  };
  const figures = new Figures("ms");
  for (let round = 0; round < ROUNDS; round++) {
    for (const [size, window] of Object.entries(windows)) {
      figures.record(`Sessions, ${size}`, await reload(window));
      expect(await window.text(".session-node")).toContain("cargo test");
    }
    // The window that was loaded last is still fetching the other screens' code.
    await pause(1500);
    for (const [screen, shown] of Object.entries(SCREENS)) {
      for (const [size, window] of Object.entries(windows)) {
        figures.record(`${screen}, ${size}`, await window.evaluate(OPEN, screen));
        expect(await window.text("h1")).toBe(screen);
        expect(await window.text(".page-body")).toMatch(shown);
      }
    }
  }
  figures.print();
  for (const screen of ["Sessions", ...Object.keys(SCREENS)]) {
    figures.mustBeWithin(1.5, `${screen}, 1,000,000`, `${screen}, 1,000`);
  }
});
