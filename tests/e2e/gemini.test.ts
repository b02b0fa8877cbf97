/** What is particular to the real Gemini CLI in a terminal. */
import { expect, test } from "vitest";
import { hold, say, shell } from "./rig/driver";
import { geminiDriver } from "./rig/gemini";
import { Terminal } from "./rig/terminal";
import { until } from "./rig/until";
import { newWorld } from "./rig/world";

const packets = (text: string): number => text.split("WATCHBILL PACKET END").length - 1;

test("its own prompt, Esc, a compression, /clear and resuming are all followed", async () => {
  const world = newWorld();
  const { scripts, inputBox } = await geminiDriver(world, []);
  world.watchbill("init", "--harness", "gemini");
  const newest = () => world.sessions().at(-1);
  let terminal = await Terminal.open(world, ["gemini"], {});
  const submit = async (line: string): Promise<void> => {
    await expect.poll(newest, { timeout: 90_000 }).toMatchObject({ status: "IDLE" });
    await terminal.shows(inputBox);
    await terminal.submit(line);
  };

  const first = scripts.add(shell("touch made"), hold);
  await submit(first.prompt);
  expect(packets((await first.request(0)).text)).toBe(1);
  await expect.poll(newest).toMatchObject({ status: "BLOCKED", action: "Asks in its terminal: touch made" });
  await terminal.accept("Allow once");
  await first.request(1);
  expect(newest()).toMatchObject({ status: "ACTIVE", touched: ["made"] });
  terminal.press("Escape");
  await expect.poll(newest).toMatchObject({ status: "IDLE" });

  // Past half of the window, it compresses before its next request.
  const long = scripts.add(say("A long story. ".repeat(8), { input: 600_000, output: 40 }));
  await submit(long.prompt);
  await terminal.shows("A long story.");
  await expect
    .poll(newest)
    .toMatchObject({ status: "IDLE", vitals: { compactions: 0, context_tokens: 600_000 } });
  const after = scripts.add(say("Shorter now."));
  await submit(after.prompt);
  await terminal.shows("Shorter now.");
  await expect.poll(newest).toMatchObject({ vitals: { compactions: 1, context_tokens: 1200 } });

  await submit("/clear");
  await expect.poll(() => world.sessions()).toMatchObject([{ ending: "cleared" }, { role: "MAIN" }]);
  const fresh = scripts.add(say("Starting over."));
  await submit(fresh.prompt);
  expect((await fresh.request(0)).text).toContain("the previous MAIN was cleared");
  await terminal.shows("Starting over.");

  await terminal.close();
  await expect.poll(newest).toMatchObject({ status: "CLOSED" });
  terminal = await Terminal.open(world, ["gemini", `--resume=${newest()?.thread_id}`], {});
  // It drops keys while it loads the conversation, and for a moment after that shows.
  await terminal.shows("Starting over.");
  await until("a key to be taken", () => {
    terminal.press(".");
    return /> +\./.test(terminal.screen());
  });
  const back = scripts.add(say("Back again."));
  await expect.poll(newest).toMatchObject({ status: "IDLE" });
  await terminal.submit(back.prompt);
  const { text } = await back.request(0);
  expect(text).toContain("Starting over.");
  expect(packets(text.slice(text.indexOf(back.prompt)))).toBe(1);
  await terminal.shows("Back again.");
  expect(world.sessions()).toHaveLength(2);
  const spent = [first, long, after, fresh, back].reduce((sum, { tokens }) => sum + tokens, 0);
  await expect.poll(() => world.json("spend")).toMatchObject({ total: { total: spent } });
});
