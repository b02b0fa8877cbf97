import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connected } from "./rig/connected";
import { bash, call, conversation, say } from "./rig/model";

const CHECK = `[[checks]]\nname = "unit tests"\nrun = "! grep -n todo pay.txt"\npaths = ["pay.txt"]\n`;

test("a stop with a failing check is not earned, and passes once fixed", async () => {
  const { world, claude } = await connected({ policy: CHECK });
  const turn = claude.model.script(
    bash("echo 'todo: retry' > pay.txt"),
    say("All done."),
    bash("echo retry > pay.txt"),
    say("Mended."),
  );
  const { threadId, finished } = claude.headless(turn.prompt);
  expect((await finished).output).toContain("Mended.");
  expect(conversation(await turn.request(2))).toMatch(/while a check fails.*unit tests.*\| 1:todo: retry/s);
  expect(turn.requests).toHaveLength(4);
  expect(world.session(threadId)?.gate?.state).toBe("GREEN");
  expect(world.ledger().filter(({ kind }) => kind === "gate")).toMatchObject([
    { text: "not earned, unit tests" },
    { text: "green, unit tests" },
  ]);
});

test("a check that stays failing blocks two stops, and then the turn ends red", async () => {
  const { world, claude } = await connected({ policy: CHECK });
  const turn = claude.model.script(bash("echo todo > pay.txt"));
  const { threadId, finished } = claude.headless(turn.prompt);
  await finished;
  expect(turn.requests).toHaveLength(4);
  expect(world.session(threadId)?.gate?.state).toBe("RED");
});

test("a lane with a forbidden model is refused, and never reaches a model", async () => {
  const { world, claude } = await connected({ policy: `[lanes]\nmodels = ["haiku"]\n` });
  const lane = claude.model.script(say("Found it."));
  const turn = claude.model.script(
    call("Agent", { description: "Look", prompt: lane.prompt, model: "opus" }),
  );
  await claude.headless(turn.prompt).finished;
  expect(await turn.toolResult(0)).toEqual({
    failed: true,
    text: expect.stringMatching(/subagent refused.*"opus".*haiku/),
  });
  expect(lane.requests).toEqual([]);
  expect(world.json("lanes")).toEqual([]);
});

test("a hard limit ends the turn", async () => {
  const { world, claude } = await connected({ policy: "[health]\nmax_tokens = 50000\n" });
  // A reply reaches the transcript a moment after its tool call starts, so the call waits for that.
  const flushed = "until grep -rqs 'input_tokens\":60000' ~/.claude/projects; do sleep 0.1; done";
  const turn = claude.model.script({ ...bash(flushed), usage: { input_tokens: 60_000 } }, bash("touch more"));
  const { threadId, finished } = claude.headless(turn.prompt);
  await finished;
  expect(turn.requests).toHaveLength(1);
  expect(existsSync(join(world.repo, "more"))).toBe(false);
  expect(world.session(threadId)?.health).toBe("ROTATE_REQUIRED");
});
