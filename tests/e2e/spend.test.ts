import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connected } from "./rig/connected";
import { bash, call, say } from "./rig/model";

const CACHED = { cache_creation_input_tokens: 70, cache_read_input_tokens: 500 };

test.for([
  { where: "foreground", run_in_background: false },
  { where: "background", run_in_background: true },
])("a lane in the $where is banked once, with its brief, result and spend", async ({ run_in_background }) => {
  const { world, claude } = await connected({ policy: `[lanes]\nmodels = ["haiku"]\n` });
  const lane = claude.model.script({ ...bash("ls"), usage: CACHED }, say("Only checkout calls it."));
  const turn = claude.model.script(
    call("Agent", { description: "Find callers", prompt: lane.prompt, model: "haiku", run_in_background }),
  );
  await claude.headless(turn.prompt).finished;

  expect(world.json("lanes")).toMatchObject([
    {
      state: "FINISHED",
      banked: 1,
      spawn: { brief: lane.prompt },
      result: "Only checkout calls it.",
      model: expect.stringContaining("haiku"),
    },
  ]);
  expect(world.json("spend")).toMatchObject({
    total: { total: turn.tokens + lane.tokens },
    lanes: [{ total: lane.tokens }],
    unknown: [],
  });
  const copy = readFileSync(join(world.repo, ".watchbill/COORD-AGENTS.md"), "utf8");
  expect(copy.match(/Find callers/g)).toHaveLength(1);
});

test("a session and its fork are each charged what the model served them", async () => {
  const { world, claude } = await connected();
  // A reply of two blocks is logged as two lines.
  const parent = claude.model.script({ ...bash("ls"), text: "Looking.", usage: CACHED }, say("Seen."));
  const original = claude.headless(parent.prompt);
  await original.finished;
  const fork = claude.model.script({ ...say("Forked."), usage: { output_tokens: 159 } });
  const forked = claude.headless(fork.prompt, "--resume", original.threadId, "--fork-session");
  await forked.finished;

  expect(world.json("spend")).toMatchObject({
    total: { total: parent.tokens + fork.tokens },
    sessions: [
      { key: world.session(original.threadId)?.id, total: parent.tokens },
      { key: world.session(forked.threadId)?.id, total: fork.tokens },
    ],
    unknown: [],
  });
});

test("a session in a terminal is charged for its last reply, which is logged after its stop", async () => {
  const { world, claude } = await connected();
  const { threadId, terminal } = await claude.interactive();
  const turn = claude.model.script(bash("ls"), say("Listed."));
  await terminal.submit(turn.prompt);
  await terminal.shows("Listed.");
  await expect.poll(() => world.json("spend")).toMatchObject({ total: { total: turn.tokens } });
  expect(world.session(threadId)?.health).toBe("HEALTHY");
});
