import { expect, test } from "vitest";
import { connected } from "./rig/connected";
import { bash, conversation, say } from "./rig/model";
import { AppWindow } from "./rig/window";

test("a session that never logs leaves its commit, its check and its ending for the owner and the next session", async () => {
  const { world, claude } = await connected({
    policy: `[[checks]]\nname = "unit"\nrun = "test -s pay.txt"\n`,
  });
  const turn = claude.model.script(
    bash("echo retry > pay.txt"),
    bash(`git add pay.txt && git commit -q -m "$(cat <<'EOF'\nRetry on 503\n\nTwice.\nEOF\n)"`),
    say("Done."),
  );
  await claude.headless(turn.prompt).finished;
  expect(JSON.stringify(await turn.request(0))).toContain("no call is needed to start or finish work");
  expect(world.ledger()).toMatchObject([
    { kind: "ship", text: expect.stringMatching(/^MAIN committed \w{7}: Retry on 503$/) },
    { kind: "gate", text: "green, unit" },
    { kind: "cushion", text: expect.stringContaining("after touching pay.txt and making 1 commit") },
  ]);

  const next = claude.model.script(say("Noted."));
  await claude.headless(next.prompt).finished;
  expect(conversation(await next.request(0))).toMatch(/MAIN committed \w{7}: Retry on 503/);

  const window = await AppWindow.open(world);
  await window.click("button", "Ledger");
  await window.shows(/Ending.*making 1 commit/s);
});
