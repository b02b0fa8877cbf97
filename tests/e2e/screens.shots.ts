/** `make screenshots`: every screen of the real window, in tests/artifacts/screens/, for a person to look at. */
import { describe, expect, test } from "vitest";
import { Claude } from "./rig/claude";
import { Commands } from "./rig/commands";
import { connected } from "./rig/connected";
import { crowd } from "./rig/crowd";
import { FakeAgent } from "./rig/fake-agent";
import { FORCE_PUSH } from "./rig/force-push";
import { history } from "./rig/history";
import { type Stop, startDemo, tourDemo, tourScreens } from "./rig/tour";
import { AppWindow, GRAPH_NODE } from "./rig/window";
import { newWorld, type World } from "./rig/world";

const SIZES = [
  [1920, 1080],
  [1024, 640],
] as const;
const LONG = "Make the checkout survive a payment provider that answers slowly, twice, or not at all";

describe.for(["light", "dark"] as const)("%s", { timeout: 900_000 }, (theme) => {
  async function open(
    world: World,
    scene: string,
  ): Promise<{ window: AppWindow; commands: Commands; shoot: Stop }> {
    const window = await AppWindow.open(world, { theme });
    expect(await window.evaluate("return matchMedia('(prefers-color-scheme: dark)').matches")).toBe(
      theme === "dark",
    );
    const commands = await Commands.of(window);
    const sizes = [...SIZES];
    async function shoot(name: string): Promise<void> {
      for (const [width, height] of sizes) {
        await window.resize(width, height);
        await commands.answered();
        await window.screenshot(`screens/${scene}-${theme}-${width}/${name}`);
      }
      // The next begins with the size that the window has now.
      sizes.reverse();
    }
    return { window, commands, shoot };
  }

  test("first run and the demo", async () => {
    const world = newWorld();
    await Claude.install(world);
    const { window, shoot } = await open(world, "demo");
    await window.shows("Welcome");
    await shoot("first-run");
    await window.type("Project folder", world.repo);
    await window.shows("PreToolUse");
    await shoot("first-run-plan");
    await startDemo(window);
    await tourScreens(window, shoot);
    await tourDemo(window, shoot);
  });

  test("empty", async () => {
    const { window, shoot } = await open((await connected()).world, "empty");
    await tourScreens(window, shoot);
  });

  test("loading, then failing", async () => {
    const { window, commands, shoot } = await open(newWorld(), "unread");
    // The demo begins with nothing in the cache.
    await commands.holdAllBut("start_demo", "overview");
    await window.click("button", "Try the demo");
    await tourScreens(window, (name) => shoot(`loading-${name}`));
    await commands.refuse({
      code: "io",
      message: "The screenshots refused this read.",
      hint: "How to mend it goes here.",
    });
    await tourScreens(window, (name) => shoot(`failing-${name}`));
    await window.click("button", "Sessions");
    await window.shows("refused this read");
    await commands.restore();
    await window.click("button", "Try again");
    await window.shows("MAIN", GRAPH_NODE);
  });

  test("crowded", async () => {
    const world = newWorld();
    await Claude.install(world);
    await history(world);
    const agents = await crowd(world, 30);
    const file = `${world.root}/task.toml`;
    for (const [index, agent] of agents.slice(0, 12).entries()) {
      const title = `${index + 1}. ${LONG.slice(0, 22 + index * 6)}`;
      world.write(
        file,
        `title = "${title}"\noutcome = "${LONG}."\nscope = ["src/${index}/**"]\nverifier = "true"\n`,
      );
      world.watchbill("task", "add", file);
      world.watchbill("log", title, "--kind", index % 3 ? "note" : "ship");
      world.watchbill("record", "finding", title, "--evidence", "README.md");
      const work = { area: `src/payments/${index >> 1}`, topic: "provider outages", tags: ["retry"] };
      await agent.watchbill("publish", "--subject", title, "--state", JSON.stringify({ work }));
      if (index % 3 === 0) await agent.watchbill("message", "owner", `${LONG}?`, "--reason", title);
    }
    const { window, shoot } = await open(world, "crowded");
    const reply = agents[0]?.beforeTool("Bash", { command: FORCE_PUSH });
    await window.shows(/needs you/i, GRAPH_NODE);
    await window.click("button", /^shop/);
    await shoot("inspector");
    await window.click("radio", "List");
    await shoot("sessions-list");
    await window.click("button", "Close the inspector");
    await window.click("radio", "Graph");
    await window.click("button", "Inbox");
    await window.shows(FORCE_PUSH);
    await shoot("inbox-force-push");
    await window.click("button", /^Deny$/);
    expect((await reply)?.hookSpecificOutput?.permissionDecision).toBe("deny");
    await tourScreens(window, shoot);
  });

  test("trouble: a collision, a stalled rotation and a broken policy", async () => {
    const world = newWorld();
    await Claude.install(world);
    await history(world);
    const [source, other] = [new FakeAgent(world), new FakeAgent(world)];
    const edit = { file_path: `${world.repo}/README.md` };
    await other.startTurn();
    await source.startTurn();
    await other.beforeTool("Edit", edit);
    await source.beforeTool("Edit", edit);
    source.used(150_000);
    await source.hook("PostToolUse", { tool_name: "Read", tool_input: edit });
    const { window, shoot } = await open(world, "trouble");
    await window.click("button", "Inbox");
    await window.shows("Give it a worktree");
    await window.shows("Review the handoff");
    await shoot("inbox-rotation");

    await window.click("button", "Review the handoff");
    await window.type("Your words: Goal", "Finish the retries before the coupons.");
    await window.shows("Owner: Finish the retries before the coupons.");
    await shoot("handoff-composer");
    await window.click("button", /^Seal$/);
    await window.shows("Sealed as");
    world.write("README.md", "Changed after sealing.\n");
    await window.click("button", "Successor:");
    await window.click("menuitemradio", new RegExp(other.threadId.slice(0, 8)));
    await window.click("button", "Approve rotation");
    await window.shows("Show the successor");
    await other.kill();
    await window.shows("has stalled");
    await shoot("handoff-stalled");
    await window.click("button", "Choose another successor");
    await window.shows("Show the successor");
    await shoot("handoff-rotation");
    await window.click("button", "All handoffs");
    await window.shows("Rotating");
    await shoot("handoffs");

    await window.click("button", "Settings");
    await window.click("radio", "Policy");
    await window.click("button", "Add make test");
    await window.click("textbox", "Policy");
    await window.press("x");
    world.write(".watchbill/policy.toml", "[lanes]\nmax_at_once = 2\n");
    await window.shows("changed on disk");
    await window.shows("Mend that line");
    await shoot("settings-policy-trouble");
    await window.click("button", "Ledger");
    await window.click("radio", "Records");
    await window.click("button", "Supersede O-1");
    await shoot("ledger-supersede");
  });
});
