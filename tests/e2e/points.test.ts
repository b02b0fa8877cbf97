/** Restore points in the real window: the loss card, the timeline, and rewinding. */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectAccessible } from "./rig/axe";
import { Commands } from "./rig/commands";
import { connected } from "./rig/connected";
import { FakeAgent } from "./rig/fake-agent";
import { bash, say } from "./rig/model";
import { AppWindow, Key } from "./rig/window";
import { newWorld, type World } from "./rig/world";

const DIALOG = ".dialog";
const OPEN_NEWEST = "document.querySelector('.history summary').click()";
const WIPE = `import os
open("README.md", "w").write("# shop\\n")
for name in ["notes/plan.md", ".env", "logo.bin"]:
    os.remove(name)
`;

/** A small window, and a way to photograph it and check it with axe. */
async function open(
  world: World,
  theme: "light" | "dark",
): Promise<{ window: AppWindow; look: (name: string) => Promise<void> }> {
  const window = await AppWindow.open(world, { theme });
  await window.resize(1024, 640);
  const commands = await Commands.of(window);
  async function look(name: string): Promise<void> {
    await commands.answered();
    await window.screenshot(`points-${name}-${theme}`);
    await expectAccessible(window, name);
  }
  return { window, look };
}

test("an agent wipes uncommitted work through a Python script, and Restore brings every byte back", async () => {
  const { world, claude } = await connected();
  world.write(".gitignore", ".env\n");
  world.write("tidy.py", WIPE);
  world.git("add", ".gitignore", "tidy.py");
  world.git("commit", "-m", "Add a script");
  const work = {
    "README.md": Buffer.from("# shop\n\nAn afternoon’s thinking.\r\nNo newline at the end"),
    "notes/plan.md": Buffer.from("Retry on 503\nBack off\n"),
    ".env": Buffer.from("TILL_KEY=made-up\n"),
    "logo.bin": Buffer.from(Array.from({ length: 70_000 }, (_, index) => (index * 7) % 256)),
  };
  mkdirSync(join(world.repo, "notes"));
  for (const [name, bytes] of Object.entries(work)) writeFileSync(join(world.repo, name), bytes);
  const present = (): string[] =>
    Object.entries(work)
      .filter(([name]) => existsSync(join(world.repo, name)))
      .filter(([name, bytes]) => readFileSync(join(world.repo, name)).equals(bytes))
      .map(([name]) => name);
  const wipe = (): Promise<unknown> =>
    claude.headless(claude.model.script(bash("python3 tidy.py"), say("Tidied.")).prompt).finished;

  const { window, look } = await open(world, "light");
  await window.click("button", "Inbox");
  await wipe();
  expect(present()).toEqual([]);
  await window.shows(/wiped by.*python3 tidy\.py.*4 files/s, ".card");
  for (const name of Object.keys(work)) await window.shows(name, ".card");
  expect(await window.text(".card")).not.toMatch(/approve|deny/i);
  await look("loss-card");
  await window.click("button", /^Restore$/);
  await window.shows("Restored", ".history");
  expect(present()).toEqual(Object.keys(work));

  await wipe();
  await window.click("button", "Leave it");
  // Settled cards go when the pointer leaves them, which moves the history up.
  await window.click("button", "Inbox");
  await window.shows("Nothing to decide");
  await window.shows(/Can be restored.*Left as it is/s, ".history");
  expect(present()).toEqual([]);
  await window.evaluate(OPEN_NEWEST);
  await window.click("button", /^Restore$/);
  await window.shows("The work is back", ".history");
  expect(await window.text(".history")).not.toContain("Left as it is");
  expect(present()).toEqual(Object.keys(work));
  await look("loss-history");
});

test("the timeline shows a call's diff, and rewinds one file, and everything, and takes that back", async () => {
  const { world, claude } = await connected();
  const read = (file: string): string => readFileSync(join(world.repo, file), "utf8");
  const turn = claude.model.script(
    bash("echo '<b>Open</b>' >> README.md; mkdir src; echo till > src/till.txt"),
    bash("git add src && git commit -qm 'Add the till'"),
    say("Done."),
  );
  await claude.headless(turn.prompt).finished;
  const { window, look } = await open(world, "dark");
  await window.click("button", /shop . MAIN/);
  await look("tabs");
  await window.click("tab", "Timeline");
  await window.click("button", /git commit/);
  await window.shows(/main/, ".point-detail");
  await window.click("button", /<b>Open<\/b>.*2 files/);
  await window.shows(/README\.md.*<b>Open<\/b>.*src\/till\.txt/s, ".changed-file");
  await look("timeline");

  await window.click("button", "Rewind file README.md");
  await window.shows(/Puts back\s+1 file\s+README\.md/, DIALOG);
  await window.press(Key.Enter);
  await look("one-file");
  expect(read("README.md")).toContain("Open");
  await window.click("button", "Rewind this path");
  await window.shows("Rewound.", DIALOG);
  expect([read("README.md"), read("src/till.txt")]).toEqual(["# shop\n", "till\n"]);
  await window.click("button", /^Done$/);

  await window.click("button", /git commit/);
  await window.click("button", "Rewind to before this call");
  await window.shows(/leave their branch\s+\w+ Add the till.*Deletes\s+1 file\s+src\/till\.txt/s, DIALOG);
  world.write("late.txt", "Written after the preview\n");
  await window.click("button", "Rewind everything");
  await window.shows(/changed after the preview.*late\.txt/s, DIALOG);
  expect(read("src/till.txt")).toBe("till\n");
  await look("stale");
  await window.click("button", "Rewind everything");
  await window.shows("Rewound.", DIALOG);
  expect(world.git("log", "--format=%s")).toBe("Start the project");
  expect(["src/till.txt", "late.txt"].filter((file) => existsSync(join(world.repo, file)))).toEqual([]);
  await look("done");

  await window.click("button", "Take it back");
  await window.click("button", "Rewind everything");
  await window.shows("Rewound.", DIALOG);
  expect(world.git("log", "-1", "--format=%s")).toBe("Add the till");
  expect(read("late.txt")).toBe("Written after the preview\n");
  await window.click("button", /^Done$/);
  await window.click("radio", "Whole checkout");
  await window.shows(/The owner rewound.*Changes made outside any call/s, ".points");
});

test("a plain folder's long timeline opens from the palette, says what is unsaved, and rewinds a typed folder", async () => {
  const world = newWorld();
  const folder = join(world.home, "payments-api-gateway");
  world.write(join(folder, ".watchbill/policy.toml"), "[undo]\nmax_megabytes = 1\n");
  world.run("watchbill", ["init", "--harness", "claude", "--trust-policy"], folder);
  const { window, look } = await open(world, "light");
  await window.click("button", "Settings");
  await look("settings");
  await window.click("button", "Timeline of payments");
  await window.shows("The first restore point", ".points");
  await window.click("button", /^Close$/);

  const agent = new FakeAgent(world, folder);
  await agent.startTurn();
  await window.click("button", "Sessions");
  await window.click("button", /payments-api-gateway . MAIN/);
  await window.click("tab", "Timeline");
  await window.shows("No restore point from this session");
  await look("empty");
  await window.click("button", "Close the inspector");
  world.write(join(folder, "capture.bin"), "\0".repeat(1_200_000));
  for (let page = 1; page <= 105; page += 1) {
    const command = `./generate --page ${page} ${"--and-a-long-option ".repeat(page % 8)}`;
    await agent.shell(command, () => world.write(join(folder, `pages/${page}.txt`), `Page ${page}\n`));
  }
  await agent.shell("./index", () => world.write(join(folder, "index.txt"), "105 pages\n"));
  await window.press(Key.Control, "k");
  await window.shows("Screens", ".palette");
  for (const key of "rewind") await window.press(key);
  await window.shows("Timeline and rewind", ".palette [data-selected=true]");
  await window.press(Key.Enter);
  await window.shows(/1 file is not saved.*capture\.bin.*undo\.max_megabytes/s, ".points");
  await look("crowded");
  await window.click("button", "Show older");
  await window.click("button", "The first restore point");
  await window.click("button", "Rewind to this point");
  await window.shows(/Deletes\s+106 files.*and 100 more/s, DIALOG);
  await look("many");

  await window.type("Only this file", `pagse${Key.Enter}`);
  await window.shows("Check its spelling", DIALOG);
  await window.click("button", /^Everything$/);
  await window.type("Only this file", `pages${Key.Enter}`);
  await window.shows(/Deletes\s+105 files/, DIALOG);
  await window.click("button", "Rewind this path");
  await window.shows("Rewound", DIALOG);
  expect(["pages/1.txt", "index.txt"].map((file) => existsSync(join(folder, file)))).toEqual([false, true]);
  await window.click("button", /^Done$/);
  await window.click("button", /^Close$/);
  await window.click("radio", "Storage");
  await window.shows(/\d+ points · .* of 4\.\d GB/, '[aria-label="Restore points"]');
  await look("storage");
});

test("a session discards its own work unasked, and its Undo is reached past a full page of history", async () => {
  const { world } = await connected();
  const agent = new FakeAgent(world);
  await agent.startTurn();
  await agent.shell("./draft", () => world.write("README.md", "# shop\nA draft\n"));
  await agent.shell("git reset --hard", () => world.git("reset", "--hard"));
  // With the window closed, each is handed to the terminal, and leaves a row.
  for (let each = 0; each < 200; each += 1) {
    await agent.beforeTool("Bash", { command: `psql -c 'DROP TABLE orders_${each}'` });
  }
  // Undo is refused while one of them may still be running.
  await agent.stop();

  const { window, look } = await open(world, "dark");
  await window.click("button", "Inbox");
  await window.shows("orders_199", ".history");
  expect(await window.text(".history")).not.toContain("git reset");
  await window.click("button", "Show older");
  await window.shows(/git reset --hard.*Let through unasked/s, ".history");
  expect(await window.text(".history")).not.toContain("Show older");
  await window.evaluate("document.querySelector('[data-state=EXCUSED] summary').click()");
  await window.shows("only what this session alone made", ".history");
  await window.click("button", /^Undo$/);
  await window.shows("The work is back", ".history");
  expect(readFileSync(join(world.repo, "README.md"), "utf8")).toContain("A draft");
  await look("excused");
});
