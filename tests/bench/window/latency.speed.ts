import { setTimeout as pause } from "node:timers/promises";
import { expect, test } from "vitest";
import { FORCE_PUSH, rewriteHistory } from "../../e2e/rig/force-push";
import type { World } from "../../e2e/rig/world";
import { busy, sql } from "./estates";
import { Figures } from "./figures";
import { PAINTED, watch } from "./watched";

const SESSIONS = 10;
const ROUNDS = 30;
const TARGET = 30;
/** Nothing else is asked of the window meanwhile, so the driver's work is not in the time. */
const QUIET_MS = 200;

/** Timed by a shell, since Node takes longer to start a program than `cat` takes to run. */
function cat(world: World): number {
  const script = 'a=$EPOCHREALTIME; cat <<< "{}" > /dev/null; echo $a $EPOCHREALTIME';
  const [start, end] = world.run("bash", ["-c", script]).split(" ");
  return (Number(end) - Number(start)) * 1000;
}

test("from a hook's commit to the window showing it", async () => {
  const { world, runs } = await busy(SESSIONS);
  const { window } = await watch(world);
  const figures = new Figures("ms");
  for (let round = 0; round < ROUNDS; round++) {
    const command = `cargo test round_${round}_`;
    await window.evaluate(
      `${PAINTED} const [command] = arguments;
      window.shown = new Promise((done) => new MutationObserver(async (_, observer) => {
        if (!document.querySelector(".graph").textContent.includes(command)) return;
        observer.disconnect();
        done([Date.now(), await painted()]);
      }).observe(document.body, { subtree: true, childList: true, characterData: true }));`,
      command,
    );
    await pause(QUIET_MS);
    await runs(round % SESSIONS, command);
    await pause(QUIET_MS);
    const [inPage, painted] = await window.evaluate<[number, number]>("return window.shown");
    // An event bears the time at which its transaction began.
    const committed = Date.parse(sql(world, `SELECT at FROM events WHERE instr(text, '${command}')`).trim());
    figures.record("commit to the page's text", inPage - committed);
    figures.record("commit to a painted frame", painted - committed);
    figures.record("cat", cat(world));
  }
  figures.print();
  figures.mustBeWithin(TARGET, "commit to a painted frame", "cat");
});

test("from a click to the hook's reply", async () => {
  const { world, runs } = await busy(SESSIONS);
  rewriteHistory(world);
  const { window } = await watch(world);
  await window.click("button", "Inbox");
  const figures = new Figures("ms");
  for (let round = 0; round < ROUNDS; round++) {
    const replied = runs(0, FORCE_PUSH).then((reply) => ({ reply, at: Date.now() }));
    await window.evaluate(
      `window.clicked = new Promise((done) => {
        const looking = setInterval(() => {
          const approve = [...document.querySelectorAll("button:enabled:not([aria-disabled=true])")]
            .find((button) => button.textContent.startsWith("Approve") && !button.closest("[inert]"));
          if (!approve) return;
          clearInterval(looking);
          done(Date.now());
          approve.click();
        }, arguments[0]);
      })`,
      QUIET_MS,
    );
    const { reply, at } = await replied;
    expect(reply.hookSpecificOutput?.permissionDecision).toBe("allow");
    figures.record("click to reply", at - (await window.evaluate<number>("return window.clicked")));
    await pause(QUIET_MS);
    figures.record("cat", cat(world));
  }
  figures.print();
  figures.mustBeWithin(TARGET, "click to reply", "cat");
});
