/** Watchbill's money and context, against what the real Claude Code does on its default model. */
import { expect, test } from "vitest";
import { connected } from "./rig/connected";
import { bash, conversation, type Reply, say } from "./rig/model";
import { AppWindow } from "./rig/window";

const filling = (input_tokens: number): Reply => ({
  ...bash("ls"),
  usage: { input_tokens, output_tokens: 1 },
});

test.for([
  { how: "by default", point: 367_000, settings: {}, args: [] },
  { how: "by its settings", point: 567_000, settings: { autoCompactWindow: 600_000 }, args: [] },
  { how: "by its flag", point: 217_000, settings: {}, args: ["--autocompact", "250k"] },
  {
    how: "by its environment",
    point: 140_000,
    settings: { env: { CLAUDE_CODE_AUTO_COMPACT_WINDOW: "300000", CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: "50" } },
    args: [],
  },
])("a warning comes before Claude Code first compacts $how", async ({ point, settings, args }) => {
  const permissions = { defaultMode: "default", allow: ["Bash"] };
  const { world, claude } = await connected({ settings: { permissions, ...settings } });
  // It raises its default window if the first request is already half full.
  const sizes = [20_000, point * 0.65, point * 0.75, point * 0.8, point - 2000, point + 2000];
  let justBefore: unknown;
  const turn = claude.model.script(
    ...sizes.map((size, index) => async () => {
      // Claude Code writes its transcript a moment late, and no real model answers sooner than that.
      const seen = { vitals: { context_tokens: sizes[index - 1] ?? null } };
      await expect.poll(() => world.sessions()).toMatchObject([seen]);
      [justBefore] = world.sessions();
      return filling(size);
    }),
    // It compacts beside the turn, which must not end first.
    async () => {
      await expect.poll(() => world.sessions()).toMatchObject([{ vitals: { compactions: 1 } }]);
      return say("Done.");
    },
  );
  await claude.headless(turn.prompt, ...args).finished;

  expect(conversation(await turn.request(2))).not.toContain("near its limit");
  expect(conversation(await turn.request(4))).toContain("near its limit (context 75%)");
  expect(justBefore).toMatchObject({
    health: "WARNING",
    vitals: { compactions: 0, compacts_at: point, context_window: 1_000_000 },
  });
  expect(world.sessions()).toMatchObject([{ vitals: { compactions: 1 } }]);
});

test("the money equals Claude Code's own, and a model with no price leaves it as a floor", async () => {
  const { world, claude } = await connected();
  const writes = (minutes: number, hour: number) => ({
    cache_creation_input_tokens: minutes + hour,
    cache_creation: { ephemeral_5m_input_tokens: minutes, ephemeral_1h_input_tokens: hour },
  });
  const pass = { type: "message", input_tokens: 5, cache_read_input_tokens: 80_000, output_tokens: 100 };
  const advice = { ...pass, type: "advisor_message", model: "claude-fable-5-2", input_tokens: 30_000 };
  const advised = { input_tokens: 10, cache_read_input_tokens: 160_000, output_tokens: 200 };
  const iterations = [pass, advice, pass].map((each) => ({ ...each, ...writes(0, 0) }));
  const turn = claude.model.script(
    { ...bash("ls"), text: "Looking.", usage: writes(7000, 60_000) },
    { ...bash("ls"), usage: { ...advised, iterations } },
    { ...bash("ls"), usage: { ...writes(0, 9000), speed: "fast", inference_geo: "us" } },
    {
      ...say("Seen."),
      usage: { cache_read_input_tokens: 90_000, server_tool_use: { web_search_requests: 2 } },
    },
  );
  const { output } = await claude.headless(turn.prompt, "--output-format", "json").finished;
  const own: number = JSON.parse(output).total_cost_usd;
  expect(own).toBeGreaterThan(1);
  expect(world.json("spend")).toMatchObject({ total: { dollars: expect.closeTo(own, 8) } });

  const unpriced = claude.model.script({
    ...say("Hello."),
    model: "house-model",
    usage: { input_tokens: 90_000 },
  });
  await claude.headless(unpriced.prompt).finished;
  const window = await AppWindow.open(world);
  await window.click("button", "Ledger");
  await window.click("radio", "Spend");
  await window.shows(`at least $${(Math.floor(own * 100) / 100).toFixed(2)}`, ".spend-totals");
  await window.shows("No full price for house-model");
  await window.screenshot("spend-at-least");
});
