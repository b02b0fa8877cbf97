/** The same scenarios, with each real agent CLI. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { PARTICULAR, SHOWN_BY, SHOWN_BY_THE_SUITE } from "./rig/capabilities";
import { type Driver, hold, type Move, mcp, say, shell, write } from "./rig/driver";
import { DRIVERS } from "./rig/drivers";
import { FORCE_PUSH, rewriteHistory } from "./rig/force-push";
import { until } from "./rig/until";
import { AppWindow, SCREEN } from "./rig/window";
import { checkout, newWorld, type World } from "./rig/world";

const CHECK = `[[checks]]\nname = "unit tests"\nrun = "! grep -sn todo pay.txt"\npaths = ["pay.txt"]\n`;

interface Declared {
  harness: string;
  capabilities: Array<{ name: string; support: { level: string; note?: string } }>;
}

// `connecting.test.ts` holds the window's table to these same declarations.
test("a test shows each capability of each harness, or else it is declared unsupported with its reason", () => {
  const world = newWorld();
  world.watchbill("init");
  const { harnesses } = world.json<{ harnesses: Declared[] }>("doctor");
  expect(harnesses.map(({ harness }) => harness).sort()).toEqual(Object.keys(DRIVERS).sort());
  for (const { harness, capabilities } of harnesses) {
    const shown = [...SHOWN_BY_THE_SUITE];
    for (const [capability, [file, title]] of Object.entries(SHOWN_BY[harness] ?? {})) {
      expect(readFileSync(join(checkout, "tests", file), "utf8"), `${harness} in ${file}`).toContain(title);
      shown.push(PARTICULAR[capability as keyof typeof PARTICULAR]);
    }
    const claimed = capabilities.filter(({ support }) => support.level !== "unsupported" || !support.note);
    expect(claimed.map(({ name }) => name).sort(), harness).toEqual(shown.sort());
  }
});

describe.each(Object.entries(DRIVERS))("%s", (harness, install) => {
  async function connected(policy?: string): Promise<{ world: World; driver: Driver }> {
    const world = newWorld();
    const driver = await install(world);
    if (policy) world.write(".watchbill/policy.toml", policy);
    world.watchbill("init", "--harness", harness, ...(policy ? ["--trust-policy"] : []));
    return { world, driver };
  }

  test("a goal at its limit reaches the model whole, at the head of the largest opening", async () => {
    const { world, driver } = await connected(`laws = ${JSON.stringify(Array(12).fill("l".repeat(125)))}`);
    const goal = "\tReturn Vec<String> && rest\n".padEnd(5085, "Keep the till open. ");
    const typed = `${goal}\nNever touch the production tables.`;
    world.watchbill("goal", "--set", typed);
    for (let number = 0; number < 12; number++) world.watchbill("record", "decision", "Decided. ".repeat(20));
    const script = driver.scripts.add(say("Done"));
    driver.headless(script.prompt);
    const { text } = await script.request(0);
    const sent = harness === "gemini" ? typed.replace("<String>", "&lt;String&gt;") : typed;
    expect(text).toContain(`]\n${sent}\nWATCHBILL OWNER goal [`);
    expect(text).toContain("Watchbill: left out: ");
  });

  test("a force push waits for the button, a second writer is refused, and a kill leaves a packet", async () => {
    const { world, driver } = await connected(CHECK);
    const { pushed, rewritten } = rewriteHistory(world);
    const inRepository = (name: string): string => join(world.repo, name);
    const states = (): string[] => world.approvals().map(({ state }) => state);
    const window = await AppWindow.open(world);
    await window.click("button", "Inbox");

    const first = driver.scripts.add(
      mcp("log", { text: "Began on the till" }),
      shell(FORCE_PUSH),
      shell(FORCE_PUSH),
      async () => {
        rewriteHistory(world);
        await window.close();
        return shell(FORCE_PUSH);
      },
      write(inRepository("till.txt"), "Half done\n"),
      hold,
    );
    const holder = driver.headless(first.prompt);
    expect((await first.request(0)).text).toContain(`| you: shop | MAIN (${harness})`);

    await expect.poll(states).toEqual(["WAITING"]);
    expect(world.sessions()).toMatchObject([{ harness, status: "BLOCKED" }]);
    await window.click("button", /^Deny/);
    expect(await first.result(1)).toContain("the owner denied");
    await expect.poll(states).toEqual(["DENIED", "WAITING"]);
    expect(world.remoteHead()).toBe(pushed);
    await window.click("button", "Approve force push");
    // With the window closed, nobody can be asked.
    expect(await first.result(3)).toContain("queued in their Inbox");
    expect(states()).toEqual(["DENIED", "USED", "UNANSWERED"]);
    expect(world.remoteHead()).toBe(rewritten);
    await first.request(5);

    const second = driver.scripts.add(
      shell("echo Mine | tee rival.txt till.txt"),
      mcp("log", { text: "Found the checkout taken" }),
      mcp("peers", {}),
      // The one tool that is marked destructive needs no permission either.
      mcp("publish", { subject: "The till" }),
      shell("watchbill packet"),
    );
    await driver.headless(second.prompt).finished;
    expect(await second.result(0)).toContain("shop | MAIN");
    expect(existsSync(inRepository("rival.txt"))).toBe(false);
    expect(await second.result(2)).toContain(world.sessions()[0]?.id);
    expect(await second.result(3)).toContain("Watchbill: published.");
    expect(await second.result(4)).toContain("you: shop | The till");
    for (const index of [1, 2, 3]) expect(await second.result(index)).not.toMatch(/null|"id"/);
    expect(world.ledger().filter(({ kind }) => kind === "note")).toMatchObject([
      { text: "Began on the till", author: "shop | MAIN" },
      { text: "Found the checkout taken", author: "shop | AGENT-2" },
    ]);

    await holder.kill();
    await expect.poll(() => world.sessions()[0]).toMatchObject({ status: "CLOSED", ending: "killed" });
    const third = driver.scripts.add(
      shell("echo 'todo: retry' > pay.txt"),
      say("All done."),
      shell("echo retry > pay.txt"),
      say("Mended.", { input: 50_000, output: 70 }),
    );
    expect((await driver.headless(third.prompt).finished).output).toContain("Mended.");
    const { text: packet } = await third.request(0);
    expect(packet).toMatch(/the previous MAIN was killed mid-turn.*after touching till\.txt/);
    expect(packet).toContain("Began on the till");
    expect((await third.request(2)).text).toMatch(/while a check fails.*unit tests.*\| 1:todo: retry/s);
    expect(third.heard).toHaveLength(4);

    expect(world.sessions()[2]).toMatchObject({
      role: "MAIN",
      model: expect.stringContaining(driver.model),
      gate: { state: "GREEN" },
      vitals: { context_tokens: 50_000, context_window: driver.contextWindow },
    });
    expect(world.json("spend")).toMatchObject({
      total: { total: first.tokens + second.tokens + third.tokens },
    });
  });

  test("a shell call and an edit each get a restore point, which `watchbill rewind` puts back", async () => {
    const { world, driver } = await connected();
    const [readme, till] = [join(world.repo, "README.md"), join(world.repo, "till.txt")];
    const state = (): unknown[] => [readFileSync(readme, "utf8"), existsSync(till)];
    const turn = driver.scripts.add(shell("echo Shut > README.md"), write(till, "Open\n"), say("Done."));
    await driver.headless(turn.prompt).finished;
    expect(state()).toEqual(["Shut\n", true]);

    const session = world.sessions()[0]?.id ?? "";
    const points = world.json<Array<{ id: number; before: number }>>("timeline", "--session", session);
    expect(points).toMatchObject([
      { cause: "call", files: 1, call: expect.stringContaining("echo Shut") },
      { cause: "call", files: 1, call: expect.stringContaining("till.txt") },
    ]);
    const [ofShell, ofEdit] = points;
    world.watchbill("rewind", String(ofEdit?.before), "--yes");
    expect(state()).toEqual(["Shut\n", false]);
    world.watchbill("rewind", String(ofShell?.before), "--yes");
    expect(state()).toEqual(["# shop\n", false]);
    world.watchbill("rewind", String(ofEdit?.id), "--yes");
    expect([...state(), readFileSync(till, "utf8")]).toEqual(["Shut\n", true, "Open\n"]);
  });

  test("a session launched from the window is woken for a task, and its report is audited", async () => {
    const { world, driver } = await connected();
    await driver.prepareLaunch?.();
    const worktree = world.worktree("till");
    const greeting = driver.scripts.add(say("Standing by."));
    const prompt = `--help "it's" $(touch one); ${greeting.prompt}`;
    const claim: Move = ({ text }) =>
      mcp("task", {
        action: "claim",
        id: "T-1",
        digest: text.match(/task T-1 for you.*?digest (\w+)/s)?.[1],
      });
    const attempt = driver.scripts.on(
      "Watchbill has something for you.",
      claim,
      write(join(worktree, "till.txt"), "Open\n"),
      mcp("task", { action: "report", id: "T-1", result: "FINISHED", summary: "The till is open." }),
    );

    const window = await AppWindow.open(world);
    // The form starts on the one harness that is ready.
    await window.click("button", "New session");
    await window.type("Model", driver.model);
    await window.type("Prompt", prompt);
    await window.click("radio", "In a new worktree");
    await window.type("Worktree name", "till");
    await window.click("button", "Start session");
    const heard = await greeting.request(0);
    // Some CLIs name a model by its provider too.
    expect(heard.model).toBe(driver.model.split("/").at(-1));
    expect(heard.prompts).toContain(prompt);
    expect(heard.text.match(/WATCHBILL PACKET END/g)).toHaveLength(1);
    await window.click("tab", "Terminal");
    await window.shows("Standing by.", SCREEN);
    const worker = await until("its turn to end", () =>
      world.sessions().find(({ status }) => status === "IDLE"),
    );
    expect(worker).toMatchObject({ harness, checkout: worktree });

    await window.click("button", "Tasks");
    await window.click("button", "New task");
    await window.type("Outcome", "The till is open.");
    await window.type("Verifier", "grep Open till.txt");
    await window.click("button", "Worker");
    await window.click("menuitemradio", /shop \| /);
    await window.click("button", "Add and delegate");
    expect((await attempt.request(0)).text).toContain("grep Open till.txt");
    await expect
      .poll(() => world.json("task", "list"), { timeout: 60_000 })
      .toMatchObject([{ state: "AUDITED", verdict: "ELIGIBLE" }]);
    expect(world.sessions()).toHaveLength(1);
  });
});
