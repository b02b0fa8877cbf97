import { setTimeout as pause } from "node:timers/promises";
import { expect, test } from "vitest";
import { FORCE_PUSH, rewriteHistory } from "../../e2e/rig/force-push";
import type { World } from "../../e2e/rig/world";
import { busy } from "./estates";
import { Figures } from "./figures";
import { QUIET_MS, timeEvent } from "./painting";
import { watch } from "./watched";

const SESSIONS = 10;
const ROUNDS = 30;
const TARGET = 30;

/** Timed by a shell, since Node takes longer to start a program than `cat` takes to run. */
function cat(world: World): number {
  const script = 'a=$EPOCHREALTIME; cat <<< "{}" > /dev/null; echo $a $EPOCHREALTIME';
  const [start, end] = world.run("bash", ["-c", script]).split(" ");
  return (Number(end) - Number(start)) * 1000;
}

test("from a hook's commit to the window showing it", async () => {
  const project = await busy(SESSIONS);
  const { world } = project;
  const { window } = await watch(world);
  const figures = new Figures("ms");
  for (let round = 0; round < ROUNDS; round++) {
    const { inPage, painted } = await timeEvent(
      window,
      project,
      round % SESSIONS,
      `cargo test round_${round}_`,
    );
    figures.record("commit to the page's text", inPage);
    figures.record("commit to a painted frame", painted);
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
