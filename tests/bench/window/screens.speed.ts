import { setTimeout as pause } from "node:timers/promises";
import { expect, test } from "vitest";
import { aged } from "./estates";
import { Figures } from "./figures";
import { OPEN, reload } from "./painting";
import { watch } from "./watched";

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
        figures.record(`${screen}, ${size}`, await window.evaluate(OPEN, `nav [aria-label=${screen}]`));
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
