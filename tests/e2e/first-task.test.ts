/** A project that needs setting up, with the real window and the real Claude Code. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Claude } from "./rig/claude";
import { connected } from "./rig/connected";
import { bash, call, say } from "./rig/model";
import { AppWindow } from "./rig/window";
import { finished, Workers } from "./rig/worker";
import { newWorld, type World } from "./rig/world";

const BUILD_WHEEL = `import os, zipfile
os.mkdir("wheels")
with zipfile.ZipFile("wheels/rates-1.0-py3-none-any.whl", "w") as wheel:
    wheel.writestr("rates.py", "VAT = 20")
    wheel.writestr("rates-1.0.dist-info/METADATA", "Metadata-Version: 2.1\\nName: rates\\nVersion: 1.0\\n")
    wheel.writestr("rates-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
    wheel.writestr("rates-1.0.dist-info/RECORD", "")`;

const TESTS = `import unittest
import shop

class Tax(unittest.TestCase):
    def test_goods(self):
        self.assertEqual(shop.tax(100, "goods"), 20)
`;

/** Its tests import a package that only a virtual environment has, and it has no `.gitignore`. */
function stockShop(world: World): void {
  world.run("python3", ["-c", BUILD_WHEEL]);
  world.write("requirements.txt", "--no-index\n--find-links wheels\nrates\n");
  world.write("shop.py", "import rates\n\ndef tax(price, kind):\n    return price * rates.VAT / 100\n");
  world.write("tests/test_tax.py", TESTS);
  world.git("add", ".");
  world.git("commit", "-m", "Add tax");
}

test("from an empty start, a project that needs a virtual environment gets its first task merged with one field typed and no file edited", async () => {
  const world = newWorld();
  const claude = await Claude.install(world);
  stockShop(world);
  const start = world.git("rev-parse", "main");
  const work = [
    `sed -i 's/return /return 0 if kind == "books" else /' shop.py`,
    `printf '\\n    def test_books(self):\\n        self.assertEqual(shop.tax(50, "books"), 0)\\n' >> tests/test_tax.py`,
    ".venv/bin/python -m unittest discover -s tests",
    "git add -A && git commit -qm 'Exempt books'",
  ];
  new Workers(claude.model).attempt("T-1", 1, bash(work.join(" && ")), finished("T-1", "Books are exempt."));

  const window = await AppWindow.open(world);
  await window.resize(1024, 640);
  await window.type("Project folder", world.repo);
  await window.click("button", /^Connect$/);
  await window.shows("proposed from requirements.txt", "[role=dialog]");
  await window.screenshot("first-task-proposed");
  await window.click("button", "Not now");
  await window.click("button", "Settings");
  await window.screenshot("first-task-settings");
  await window.click("button", "Set-up and tests of shop");
  await window.click("button", "Not now");
  await window.click("button", "Tasks");
  await window.click("button", "New task");
  await window.type("Outcome", "Books are free of tax.");
  await window.screenshot("first-task-form");
  await window.click("button", "Set-up and tests…");
  await window.click("button", "Try them");
  await window.shows("Setting it up", "[role=dialog]");
  await window.screenshot("first-task-trying");
  await window.shows(/The tests passed.*Ran 1 test/s, "[role=dialog]");
  await window.screenshot("first-task-tried");
  await window.click("button", "Keep them");
  await expect.poll(() => window.text("[role=dialog]")).toBe("");

  await window.click("button", "Add and delegate");
  await expect
    .poll(() => world.json("task", "list"), { timeout: 180_000 })
    .toMatchObject([{ verdict: "ELIGIBLE" }]);
  await window.click("button", "Accept and merge");
  await expect
    .poll(() => world.json("task", "list"), { timeout: 120_000 })
    .toMatchObject([{ is_integrated: true }]);
  expect(world.git("log", "--format=", "--name-only", `${start}..main`)).toBe("shop.py\ntests/test_tax.py");
  expect(readFileSync(join(world.repo, "shop.py"), "utf8")).toContain('"books"');
  expect(existsSync(join(world.repo, ".venv"))).toBe(false);
  await expect.poll(() => world.git("branch", "--list", "t-1"), { timeout: 60_000 }).toBe("");
  expect(existsSync(world.worktree("t-1"))).toBe(false);
}, 420_000);

test("a worktree that Claude Code makes for itself is set up once", async () => {
  const { world, claude } = await connected({
    policy: `[worktrees]\nsetup = 'basename "$PWD" >> ~/runs; touch ready'\n`,
  });
  const wait = bash("until test -e ready; do sleep 0.1; done");
  const byFlag = claude.model.script(wait, say("Done."));
  await claude.headless(byFlag.prompt, "--worktree", "flagged").finished;
  const byTool = claude.model.script(call("EnterWorktree", { name: "entered" }), wait, say("Done."));
  await claude.headless(byTool.prompt).finished;
  expect(readFileSync(join(world.home, "runs"), "utf8")).toBe("flagged\nentered\n");
});
