import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connected } from "./rig/connected";
import { FORCE_PUSH, rewriteHistory } from "./rig/force-push";
import { bash, say } from "./rig/model";
import { AppWindow } from "./rig/window";

const OPEN_NEWEST = "document.querySelector('.history summary').click()";

test("the card shows the loss, asks again when it grows, and Undo brings the work back", async () => {
  const { world, claude } = await connected({ policy: "[undo]\nmax_megabytes = 1\n" });
  const read = (file: string): string => readFileSync(join(world.repo, file), "utf8");
  world.write("src/pay.rs", "fn pay() {}\n");
  world.git("add", "src");
  world.git("commit", "-m", "Take payments");
  world.write("src/pay.rs", "fn pay() {\n    retry();\n}\n");
  world.write("notes/outage.md", "Retry on 503\nBack off\n");
  world.write("notes/capture.bin", "\0".repeat(1_200_000));

  const window = await AppWindow.open(world, { theme: "light" });
  await window.click("button", "Inbox");
  const turn = claude.model.script(bash("git reset --hard HEAD~1 && git clean -fd notes"), say("Done."));
  const session = claude.headless(turn.prompt);
  await window.shows("3 files, 6 lines", ".card");
  await window.shows("1 commit that only main has", ".card");
  await window.shows("Can’t be saved: notes/capture.bin: past the limit of 1 MB", ".card");

  world.write("notes/plan.md", "One more thought\n");
  await window.click("button", "Approve");
  await window.shows("Grown since your earlier yes", "[data-approval-id]");
  await window.shows("4 files, 7 lines", "[data-approval-id]");
  await window.screenshot("undo-card-light");
  await window.click("button", "Approve");
  await session.finished;
  expect(existsSync(join(world.repo, "notes"))).toBe(false);

  // Settled cards go when the pointer leaves them, which moves the history up.
  await window.click("button", "Inbox");
  await window.shows("Nothing to decide");
  await window.shows("Can be undone", ".history");
  await window.evaluate(OPEN_NEWEST);
  await window.click("button", /^Undo$/);
  await window.shows(/Only part of the work is back.*Left as it was: notes\/capture.bin/s, ".history");
  expect(read("src/pay.rs")).toContain("retry();");
  expect(read("notes/plan.md")).toBe("One more thought\n");
  expect(world.git("log", "-1", "--format=%s")).toBe("Take payments");
  await window.screenshot("undo-history-light");

  await window.click("button", "Take back the undo");
  await window.shows("Can be undone", ".history");
  expect(existsSync(join(world.repo, "notes"))).toBe(false);
});

test("after a force push, the history offers the command that puts the remote back", async () => {
  const { world, claude } = await connected();
  const { pushed, rewritten } = rewriteHistory(world);
  const window = await AppWindow.open(world, { theme: "dark" });
  await window.click("button", "Inbox");
  const session = claude.headless(claude.model.script(bash(FORCE_PUSH), say("Done.")).prompt);
  await window.shows("1 commit that only origin/main has · as of the last fetch or push, ", ".card");
  await window.screenshot("undo-card-dark");
  await window.click("button", "Approve force push");
  await session.finished;
  expect(world.remoteHead()).toBe(rewritten);

  await window.shows("Old tip kept", ".history");
  await window.evaluate(OPEN_NEWEST);
  await window.shows(/in the project’s folder, ~\/code\/shop.*--force-with-lease/s, ".history");
  await window.screenshot("undo-history-dark");
  world.run("sh", ["-c", await window.text(".history .loss .command-line")]);
  expect(world.remoteHead()).toBe(pushed);
});
