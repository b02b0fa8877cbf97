import { expect, test } from "vitest";
import { connected } from "./rig/connected";
import { bash, call, conversation, hold, type Reply, say } from "./rig/model";

const QUESTION = call("AskUserQuestion", {
  questions: [
    {
      question: "Which database?",
      header: "Database",
      multiSelect: false,
      options: [
        { label: "Postgres", description: "A server" },
        { label: "SQLite", description: "A file" },
      ],
    },
  ],
});

/** An idle session in a terminal, where only `sleep` runs without the harness's permission prompt. */
async function openSession() {
  const { world, claude } = await connected({
    settings: { permissions: { defaultMode: "default", allow: ["Bash(sleep:*)"] } },
  });
  const { threadId, terminal } = await claude.interactive();
  const status = (): string | undefined => world.session(threadId)?.status;
  await expect.poll(status).toBe("IDLE");
  const prompt = async (...replies: Reply[]): Promise<void> => {
    const turn = claude.model.script(...replies);
    await terminal.submit(turn.prompt);
    await turn.request(0);
  };
  return { world, claude, threadId, terminal, status, prompt };
}

test("a session that asks a question is blocked until it is answered", async () => {
  const { terminal, status, prompt } = await openSession();
  await prompt(QUESTION, hold("Going with Postgres.\n\n"));
  await terminal.shows("Which database?");
  await expect.poll(status).toBe("BLOCKED");

  await terminal.accept("enter to select");
  await terminal.shows("Going with Postgres.");
  expect(status()).toBe("ACTIVE");
});

test("a session is blocked by the harness's permission prompt, and at work again once it is allowed", async () => {
  const { terminal, status, prompt } = await openSession();
  await prompt(bash("touch started; sleep 100"));
  await terminal.shows("Do you want to proceed?");
  await expect.poll(status).toBe("BLOCKED");

  await terminal.accept("Do you want to proceed?");
  await expect.poll(status).toBe("ACTIVE");
});

test.for([
  { moment: "before any reply", reply: hold(), sign: "esc to interrupt", before: "ACTIVE" },
  { moment: "during a reply", reply: hold("Let me think.\n\n"), sign: "Let me think.", before: "ACTIVE" },
  { moment: "during a tool", reply: bash("sleep 20 && echo awake"), sign: "$ sleep 20", before: "ACTIVE" },
  { moment: "at a question", reply: QUESTION, sign: "Which database?", before: "BLOCKED" },
  { moment: "at a permission prompt", reply: bash("touch a"), sign: "Do you want to", before: "BLOCKED" },
])("Esc $moment leaves the session idle", async ({ reply, sign, before }) => {
  const { terminal, status, prompt } = await openSession();
  await prompt(reply, hold());
  await terminal.shows(sign);
  await expect.poll(status).toBe(before);

  terminal.press("Escape");
  await expect.poll(status, { timeout: 15_000 }).toBe("IDLE");
});

test("an earlier Esc does not make the next turn look idle", async () => {
  const { terminal, status, prompt } = await openSession();
  await prompt(hold("First thoughts.\n\n"));
  await terminal.shows("First thoughts.");
  terminal.press("Escape");
  await terminal.shows("Interrupted");

  await prompt(hold("Second thoughts.\n\n"));
  await terminal.shows("Second thoughts.");
  expect(status()).toBe("ACTIVE");
});

test("/clear closes the session, and the new one is MAIN and gets the packet", async () => {
  const { world, claude, threadId, terminal, status, prompt } = await openSession();
  await prompt(say("Ready when you are."));
  await terminal.shows("Ready when you are.");
  await expect.poll(status).toBe("IDLE");
  world.watchbill("log", "Chose exponential back-off");

  await terminal.submit("/clear");
  await expect
    .poll(() => world.sessions().filter((session) => session.thread_id !== threadId))
    .toMatchObject([{ status: "IDLE", title: "shop | MAIN" }]);
  expect(status()).toBe("CLOSED");

  const next = claude.model.script(say("Starting afresh."));
  await terminal.submit(next.prompt);
  expect(conversation(await next.request(0))).toContain("Chose exponential back-off");
});

test("a resumed session keeps its row", async () => {
  const { world, claude, threadId, terminal, status, prompt } = await openSession();
  await prompt(say("See you later."));
  await terminal.shows("See you later.");
  const id = world.session(threadId)?.id;
  await terminal.close();
  await expect.poll(status).toBe("CLOSED");

  await claude.interactive({ resume: threadId });
  await expect.poll(() => world.sessions()).toMatchObject([{ id, status: "IDLE", title: "shop | MAIN" }]);
});

test("a killed session is closed by whoever looks next, with one cushion", async () => {
  const { world, terminal, status, prompt } = await openSession();
  await prompt(hold());
  expect(status()).toBe("ACTIVE");

  await terminal.kill();
  expect(status()).toBe("CLOSED");
  expect(status()).toBe("CLOSED");
  expect(world.ledger()).toMatchObject([
    { kind: "cushion", text: expect.stringContaining("killed mid-turn") },
  ]);
});

test("a turn that ends in an API error leaves the session idle", async () => {
  const { terminal, status, prompt } = await openSession();
  // The CLI retries a refused request about a dozen times, each time with a feature fewer.
  await prompt(...Array<Reply>(40).fill({ status: 400 }));
  await terminal.shows("API Error");
  await expect.poll(status).toBe("IDLE");
});
