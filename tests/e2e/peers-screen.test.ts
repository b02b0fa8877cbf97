import { join } from "node:path";
import { expect, test } from "vitest";
import { FakeAgent } from "./rig/fake-agent";
import { FarHost } from "./rig/host";
import { until } from "./rig/until";
import { AppWindow, EDGE_LABEL, GRAPH_NODE, Key } from "./rig/window";
import { newWorld, type World } from "./rig/world";

const ISSUE = "https://example.com/acme/shop/issues/12";
const COVERAGE = ".peers-coverage";

type Started = { agent: FakeAgent; id: string; checkout: string };

function connected(policy = ""): World {
  const world = newWorld();
  world.write(".watchbill/policy.toml", policy);
  world.watchbill("init", "--harness", "claude", "--trust-policy");
  return world;
}

async function start(world: World, branch: string): Promise<Started> {
  const checkout = `${world.repo}-wt/${branch}`;
  world.git("worktree", "add", "-b", branch, checkout);
  const agent = new FakeAgent(world, checkout);
  await agent.startTurn();
  return { agent, checkout, id: world.session(agent.threadId)?.id ?? "" };
}

function publish({ agent }: Started, subject: string, state: object): Promise<unknown> {
  return agent.watchbill("publish", "--subject", subject, "--state", JSON.stringify(state));
}

async function edit({ agent, checkout }: Started, file: string): Promise<void> {
  await agent.hook("PostToolUse", { tool_name: "Edit", tool_input: { file_path: join(checkout, file) } });
}

/** What the session is told with its next prompt. */
async function heard({ agent }: Started): Promise<string> {
  const reply = await agent.hook("UserPromptSubmit", { prompt: "Carry on." });
  return reply.hookSpecificOutput?.additionalContext ?? "";
}

test("the owner finds a peer, reads what it published, and sees what becomes of a message", async () => {
  const world = connected();
  const window = await AppWindow.open(world);
  await window.click("button", "Peers");
  await window.shows("No recent sessions");
  await window.screenshot("peers-empty-light");

  const [login, tokens, docs] = [
    await start(world, "login"),
    await start(world, "tokens"),
    await start(world, "docs"),
  ];
  await window.click("button", "Sessions");
  await window.shows("docs", GRAPH_NODE);
  const places = (): Promise<string[]> =>
    window.evaluate(
      "return [...document.querySelectorAll(arguments[0])].map((e) => e.style.transform)",
      GRAPH_NODE,
    );
  const before = await places();
  await publish(login, "Rework the login form", {
    objective: "Lock an account after five <b>failed</b> tries",
    progress: "The counter is in; its tests are next",
    work: { area: "src/auth", topic: "lockout", tags: ["security"], refs: [ISSUE] },
  });
  await publish(tokens, "Rotate refresh tokens", { work: { area: "src/auth/tokens" } });
  await window.shows("may overlap", EDGE_LABEL);
  await edit(tokens, "src/auth/session.rs");
  await edit(docs, "src/auth/session.rs");
  await tokens.agent.watchbill(
    "message",
    login.id,
    "Will you rename Session::open?",
    "--reason",
    "We share src/auth",
  );
  await window.shows("both changed session.rs", EDGE_LABEL);
  await window.shows("1 message", EDGE_LABEL);
  expect(await places()).toEqual(before);
  await window.click("button", /MAIN/);
  await window.click("tab", "Details");
  await window.shows("Will you rename Session::open?", ".inspector");
  await window.shows("The counter is in", ".inspector");
  await window.screenshot("peers-graph-light");

  await window.click("button", "Peers");
  await window.shows("3 sessions examined · 1 published no area", COVERAGE);
  await window.click("button", "Filter by ref");
  await window.type("Ref", `issue 12${Key.Enter}`);
  await window.shows("Give its whole URL");
  await window.click("button", "Remove the ref filter");
  await window.click("button", "Filter by tag");
  await window.type("Tag", `billing${Key.Enter}`);
  await window.shows("does not prove");
  await window.click("button", "Remove the tag filter");
  await window.click("button", "Filter by project");
  await window.click("menuitemradio", "shop");
  await window.shows("3 of 3 sessions match", COVERAGE);
  await window.type("Search", "LOGIN");
  await window.shows("This project", "[aria-label='On record']");
  await window.shows("1 of 3 sessions matches", COVERAGE);
  await window.click("button", /Rework the login form/);
  await window.shows("five <b>failed</b> tries", "[aria-label=Published]");
  await window.shows("Its blockers: not published", "[aria-label=Unknown]");
  await window.screenshot("peers-snapshot-light");

  await window.click("button", "Reply…");
  await expect.poll(() => window.evaluate("return document.activeElement.ariaLabel")).toBe("Reply");
  await window.type("Reply", `Leave the form’s layout alone.${Key.Enter}`);
  await window.shows("Queued", ".pending");
  await window.screenshot("peers-reply-light");
  expect(await heard(login)).toContain("Leave the form’s layout alone.");
  await window.shows(/^$/, ".pending");
  await window.type("Reply", `Keep the old route.${Key.Enter}`);
  await window.shows("Queued", ".pending");
  await login.agent.hook("SessionEnd", { reason: "other" });
  await window.shows("Never delivered", ".pending");
  await window.click("button", "Put back in the box");
  await expect.poll(() => window.evaluate("return document.activeElement.value")).toBe("Keep the old route.");
  await window.shows(/^$/, ".pending");
});

test("peers of every host are listed once, their message is one edge, and a lost host is named", async () => {
  const [near, far] = [connected(), connected()];
  far.git("fetch", "--quiet", near.repo, "main");
  far.git("reset", "--quiet", "--hard", "FETCH_HEAD");
  const [login, tokens] = [await start(near, "login"), await start(far, "tokens")];
  await publish(login, "Rework the login form", { work: { area: "src/auth" } });
  await publish(tokens, "Rotate refresh tokens", { work: { area: "src/auth/tokens" } });
  const box = await FarHost.start(near, far);
  const window = await AppWindow.open(near);
  await box.addTo(window);

  const there = `${login.id}@owners-machine`;
  await until("the far session to find its peer", async () =>
    JSON.stringify(await tokens.agent.watchbill("peers")).includes(there),
  );
  await tokens.agent.watchbill("message", there, "Will you rename it?", "--reason", "We share src/auth");
  await until("the message to arrive", async () => (await heard(login)).includes("Will you rename it?"));
  await window.click("button", "Sessions");
  await window.shows("1 message", EDGE_LABEL);
  await window.screenshot("peers-hosts-graph-light");

  await window.click("button", "Peers");
  await window.shows("2 sessions examined", COVERAGE);
  await window.click("button", /Rotate refresh tokens/);
  await window.shows(/To session .* on owners-machine/, "[aria-label=Messages]");
  await window.screenshot("peers-hosts-light");
  await box.link("cut");
  await window.shows("box did not answer");
  await window.shows("1 session examined", COVERAGE);
  await window.shows(/not reachable/i, "[aria-label=Seen]");
  await window.screenshot("peers-hosts-lost-light");
});

test("a question is answered or declined, and a held message goes only once approved", async () => {
  const world = connected("[messages]\nrequire_approval = true\n");
  const [asker, other] = [await start(world, "login"), await start(world, "tokens")];
  const window = await AppWindow.open(world, { theme: "dark" });
  await window.click("button", "Inbox");
  const ask = (text: string, ...choices: string[]): Promise<unknown> =>
    asker.agent.watchbill(
      "message",
      "owner",
      text,
      "--reason",
      "The issue does not say",
      ...choices.flatMap((choice) => ["--choice", choice]),
    );

  await ask("How long does a lockout last?", "15 minutes", "Until an admin lifts it");
  await asker.agent.watchbill("message", other.id, "Keep Session::open as it is.", "--reason", "I call it");
  await window.shows("Held for you");
  await window.screenshot("peers-inbox-dark");
  expect(await heard(other)).not.toContain("Keep Session::open");
  await window.click("button", "Approve message");
  await window.shows("Approved");
  expect(await heard(other)).toContain("Keep Session::open");

  await window.click("button", "15 minutes");
  await window.shows("Answered");
  expect(await heard(asker)).toContain("15 minutes");

  await ask("Whom do we tell?");
  await window.shows("Whom do we tell?");
  await window.type("Your answer", "Only the account’s holder");
  await window.click("button", "Send answer");
  await window.shows("Only the account’s holder", ".history");
  expect(await heard(asker)).toContain("Only the account’s holder");

  await ask("May I reformat everything?");
  await window.click("button", "Decline");
  await window.shows("Declined");
  expect(await heard(asker)).toContain("gives no answer");
});

test("a crowd comes a page at a time, and the coverage line says what is left out", async () => {
  const world = connected();
  const count = 24;
  for (let index = 0; index < count; index++) {
    const session = await start(world, `task-${index}`);
    // Each row is large, so that a page fills by its bytes.
    const refs = [1, 2, 3, 4, 5, 6, 7, 8].map((part) => `${ISSUE}0${index}0${part}`);
    await publish(session, `Migrate table ${index}`, {
      work: { area: `db/${index >> 1}`, tags: [`step-${index}`], refs },
    });
    if (index % 8 < 3) await edit(session, "db/schema.sql");
  }
  const window = await AppWindow.open(world, { theme: "dark" });
  await window.resize(1024, 640);
  await window.shows("both changed schema.sql", EDGE_LABEL);
  await window.screenshot("peers-graph-crowded-dark");
  await window.click("button", "Peers");
  await window.shows(/24 sessions examined · \d+ not shown yet/, COVERAGE);
  await window.click("button", "Show more sessions");
  await window.shows(/^24 sessions examined$/, COVERAGE);
  await window.evaluate("document.querySelector('.peers-results').scrollTop = 1e6");
  await window.shows(/Migrate table/, `.peer-rows [aria-posinset="${count}"][aria-setsize="${count}"]`);
  await window.evaluate("document.querySelector('.peers-results').scrollTop = 0");
  await window.click("button", /Migrate table 17/);
  await window.shows("Both changed db/schema.sql", "[aria-label=Overlaps]");
  await window.screenshot("peers-crowded-dark");
});
