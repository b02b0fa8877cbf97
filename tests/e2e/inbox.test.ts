import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectAccessible } from "./rig/axe";
import { connected } from "./rig/connected";
import { FakeAgent } from "./rig/fake-agent";
import { bash, call, conversation, type ModelRequest, say } from "./rig/model";
import { until } from "./rig/until";
import { AppWindow } from "./rig/window";
import { programs } from "./rig/world";

const CONCERNS = '[aria-label="Needs a look"]';
const COUNT = "#count-Inbox";

test("an idle second writer is woken, and goes on with its files in the worktree that the Inbox gives it", async () => {
  const { world, claude } = await connected();
  const holder = new FakeAgent(world);
  await holder.startTurn();
  await holder.beforeTool("Write", { file_path: join(world.repo, "pay.txt") });
  const [rival, window] = await Promise.all([claude.interactive(), AppWindow.open(world)]);

  const write = (file: string) => call("Write", { file_path: join(world.repo, file), content: "mine\n" });
  const worktree = (request: ModelRequest): string =>
    conversation(request).match(/given you a worktree: (\S+)\. /)?.[1] ?? "it was not told";
  const second = claude.model.script(
    write("cart.txt"),
    write("pay.txt"),
    say("I have to wait."),
    (request) => bash(`cd ${worktree(request)} && cat cart.txt > pay.txt`),
    say("Done."),
  );
  await rival.terminal.submit(second.prompt);
  expect(await second.toolResult(0)).toMatchObject({ failed: false });
  expect(await second.toolResult(1)).toMatchObject({ failed: true });

  await until("it to rest", () => world.sessions().some(({ status }) => status === "IDLE"));

  await window.click("button", "Inbox");
  await window.shows(/both want to write[\s\S]*pay\.txt/, "article");
  await window.click("button", "Give it a worktree");
  await window.shows(/Moved there: cart\.txt[\s\S]*Settled/, "[aria-label=History]");
  await second.request(4);
  expect(readFileSync(join(worktree(await second.request(3)), "pay.txt"), "utf8")).toBe("mine\n");
  expect(["cart.txt", "pay.txt"].filter((file) => existsSync(join(world.repo, file)))).toEqual([]);
});

test.each(["light", "dark"] as const)(
  "one count covers every project, and each thing leaves when it is no longer true (%s)",
  async (theme) => {
    const { world } = await connected();
    const gateway = world.addRepository("payments-api-gateway");
    world.run(join(programs, "watchbill"), ["init", "--harness", "claude"], gateway);
    const [holder, rival] = [new FakeAgent(world), new FakeAgent(world)];
    const [asker, doomed] = [new FakeAgent(world, gateway), new FakeAgent(world, gateway)];
    for (const agent of [holder, rival, asker, doomed]) await agent.startTurn();
    for (const agent of [holder, rival])
      await agent.beforeTool("Edit", { file_path: join(world.repo, "README.md") });
    await asker.hook("PermissionRequest", { tool_name: "Bash", tool_input: { command: "make deploy" } });
    await doomed.beforeTool("Bash", { command: "cargo test --workspace" });

    const window = await AppWindow.open(world, { theme });
    await window.resize(1024, 640);
    await window.shows(/^2/, COUNT);
    await doomed.kill();
    await window.shows(/^3/, COUNT);
    await window.click("button", "Inbox");
    await window.shows("3 waiting for you, across all projects");
    await window.shows(/Asks in its terminal.*make deploy.*Died mid-work.*cargo test/s, CONCERNS);
    world.watchbill("rename", holder.threadId, "Reword the README");
    await window.shows(/Reword the README both want to write/, "article");
    await window.screenshot(`inbox-crowded-${theme}`);
    await expectAccessible(window, "the Inbox");

    await holder.stop();
    await window.shows(/^$/, "article");
    const next = await rival.hook("PostToolUse", {
      tool_name: "Read",
      tool_input: { file_path: "README.md" },
    });
    expect(next.hookSpecificOutput?.additionalContext).toContain("the other writer is done with README.md");
    await asker.stop();
    await window.shows(/^1/, COUNT);
    await window.click("button", /^Dismiss$/);
    await window.shows("Nothing to decide");
    await window.shows(/^$/, COUNT);
    await window.shows(/README\.md.*in shop/s, "[aria-label=History] summary");
    await window.screenshot(`inbox-history-${theme}`);
  },
);
