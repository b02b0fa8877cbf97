/** What an extension adds to its hook, timed within the real CLI by one more that is wrapped around it. */
import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { type Move, shell } from "../../e2e/rig/driver";
import { opencodeDriver } from "../../e2e/rig/opencode";
import { piDriver } from "../../e2e/rig/pi";
import { newWorld } from "../../e2e/rig/world";
import { Figures } from "./figures";

const WARM_UP = 10;
const ROUNDS = 100;
const TIMES_BARE = 2;
const COMMAND = "grep -n shop README.md";

const CLIS = [
  {
    harness: "pi",
    install: piDriver,
    folder: ".pi/agent/extensions",
    wrapper: `export default (pi) => own.default({
      ...pi,
      on: (name, handler) => pi.on(name, name === "tool_call" ? timed(handler) : handler),
    });`,
  },
  {
    harness: "opencode",
    install: opencodeDriver,
    folder: ".config/opencode/plugins",
    wrapper: `export const Timed = async (input) => {
      const hooks = await own.Watchbill(input);
      return { ...hooks, "tool.execute.before": timed(hooks["tool.execute.before"]) };
    };`,
  },
];

test.each(CLIS)("extension: a call that only reads, in $harness", async (cli) => {
  const { harness, install, folder, wrapper } = cli;
  const world = newWorld();
  const driver = await install(world);
  world.watchbill("init", "--harness", harness);
  const [own, times, event] = [
    join(world.root, "own.ts"),
    join(world.root, "times"),
    join(world.root, "event"),
  ];
  renameSync(join(world.home, folder, "watchbill.ts"), own);
  world.write(
    join(world.home, folder, "timed.ts"),
    `import { appendFileSync } from "node:fs";
    import * as own from ${JSON.stringify(own)};
    const timed = (handler) => async (...given) => {
      const began = performance.now();
      const result = await handler(...given);
      appendFileSync(${JSON.stringify(times)}, performance.now() - began + " ");
      return result;
    };
    ${wrapper}`,
  );
  const call = { tool_name: "bash", tool_input: { command: COMMAND }, tool_use_id: "bare" };
  world.write(
    event,
    JSON.stringify({ hook_event_name: "PreToolUse", session_id: "bare", cwd: world.repo, ...call }),
  );

  const figures = new Figures("ms");
  // Bash starts a program at next to no cost of its own. The two take turns, so other load weighs on both.
  const bare = `a=$EPOCHREALTIME; watchbill hook ${harness} < "$0"; b=$EPOCHREALTIME; echo $((\${b/./} - \${a/./}))`;
  const moves = Array.from(
    { length: WARM_UP + ROUNDS },
    (_, round): Move =>
      () => {
        const microseconds = Number(world.run("bash", ["-c", bare, event]));
        if (round >= WARM_UP) figures.record("the bare hook", microseconds / 1000);
        return shell(`${COMMAND} # ${round}`);
      },
  );
  const turn = driver.scripts.add(...moves);
  await driver.headless(turn.prompt).finished;
  const taken = readFileSync(times, "utf8").trim().split(" ").map(Number).slice(WARM_UP);
  expect(taken).toHaveLength(ROUNDS);
  for (const time of taken) figures.record(`through ${driver.name}'s extension`, time);
  figures.print();
  figures.mustBeWithin(TIMES_BARE, `through ${driver.name}'s extension`, "the bare hook");
  // An extension that ran no hook would be fast too.
  expect(world.json("spend")).toMatchObject({ total: { total: turn.tokens } });
});
