import type { ChildProcess } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Desktop } from "./rig/desktop";
import { FakeAgent } from "./rig/fake-agent";
import { Frames } from "./rig/frames";
import { dunstctl, receiveNotifications } from "./rig/notifications";
import { Panel } from "./rig/panel";
import { until } from "./rig/until";
import { AppWindow, Key } from "./rig/window";
import { newWorld, programs, type World } from "./rig/world";

interface Scene {
  world: World;
  desktop: Desktop;
  frames: Frames;
  start(args?: string[], env?: Record<string, string>): ChildProcess;
  /** Tries a force push from a new session, and gives the hook's answer. */
  push(branch: string): Promise<string | undefined>;
  windows(count: number): Promise<unknown>;
}

async function scene(): Promise<Scene> {
  const world = newWorld();
  world.watchbill("init", "--harness", "claude");
  const desktop = await Desktop.start(world);
  const frames = await Frames.start(world, desktop);
  return {
    world,
    desktop,
    frames,
    start: (args = [], env = {}) =>
      world.spawn("watchbill-desktop", args, { env: { ...desktop.env, ...env }, stdio: "ignore" }),
    async push(branch) {
      const agent = new FakeAgent(world);
      await agent.startTurn();
      const reply = await agent.beforeTool("Bash", { command: `git push --force origin ${branch}` });
      return reply.hookSpecificOutput?.permissionDecision;
    },
    windows: (count) => until(`${count} windows`, () => frames.shown().length === count),
  };
}

async function exits(app: ChildProcess): Promise<void> {
  await until("the app to exit", () => app.exitCode !== null || app.signalCode !== null);
  expect(app.signalCode ?? app.exitCode).toBe(0);
}

/** Waits until no app holds the estate. */
function hasQuit(world: World): Promise<unknown> {
  const lock = join(world.home, "estate/window.lock");
  return until("the app to quit", () => world.run("flock", ["--nonblock", "--shared", lock, "true"]));
}

function inboxEntry(panel: Panel, label: string): Promise<unknown> {
  return until(`the tray to say ${label}`, () => panel.menu().includes(`Inbox: ${label}`));
}

async function openSettings(window: AppWindow): Promise<void> {
  await window.click("button", "Settings");
  await window.click("radio", "Desktop");
  await window.shows("Play a sound");
}

async function flip(window: AppWindow, label: string, to: boolean): Promise<void> {
  await window.click("switch", label);
  const script = `return [...document.querySelectorAll("label")]
    .find((it) => it.innerText === arguments[0]).control.getAttribute("aria-checked")`;
  await expect.poll(() => window.evaluate(script, label)).toBe(String(to));
}

test("closed to the tray, requests wait and are counted, and a notification leads to its card", async () => {
  const { world, desktop, frames, push, windows } = await scene();
  const panel = await Panel.start(world, desktop);
  const notifications = await receiveNotifications(world, desktop);
  const window = await AppWindow.open(world, { desktop });
  await inboxEntry(panel, "nothing to decide");
  expect(panel.menu()).toEqual(["Open Watchbill", "Inbox: nothing to decide", "Quit"]);
  const icon = (): string => readFileSync(panel.iconFile(), "base64");
  const plain = await until("the icon", icon);
  await frames.close();
  await windows(0);

  const first = push("first");
  await inboxEntry(panel, "1 waiting for you");
  const one = await until("a count on the icon", () => icon() !== plain && icon());
  await expect.poll(notifications).toContain("origin first");
  dunstctl(world, desktop, "close-all");
  const second = push("second");
  await inboxEntry(panel, "2 waiting for you");
  await until("another count on the icon", () => ![plain, one].includes(icon()));
  await expect.poll(notifications).toContain("origin second");
  expect(frames.shown()).toEqual([]);

  dunstctl(world, desktop, "action");
  await windows(1);
  await until("the second card to have the focus", () =>
    window.evaluate<boolean>(
      "return document.activeElement.matches('.card') && /origin second/.test(document.activeElement.innerText)",
    ),
  );
  await window.shows("2", ".inbox-count");
  expect(frames.title()).toContain("Watchbill (2)");
  await window.press(Key.Enter);
  await window.click("button", "Approve force push");
  expect(await first).toBe("allow");
  await inboxEntry(panel, "1 waiting for you");

  await window.click("button", "Ledger");
  await frames.close();
  await windows(0);
  await panel.choose("Inbox");
  await windows(1);
  await window.shows("1 waiting for you");
  await panel.choose("Quit");
  expect(await second).toBe("ask");
});

test("a notification sounds only if asked to, and is taken back once its request is decided", async () => {
  const { world, desktop, push } = await scene();
  const played = join(world.home, "played");
  await receiveNotifications(world, desktop);
  const window = await AppWindow.open(world, { desktop });
  const displayed = (): string => dunstctl(world, desktop, "count", "displayed");
  // Paused, dunst keeps a notification until it is taken back.
  dunstctl(world, desktop, "set-paused", "true");
  const held = (): number => Number(displayed()) + Number(dunstctl(world, desktop, "count", "waiting"));
  const player = join(world.root, "bin/canberra-gtk-play");
  world.write(player, `#!/bin/sh\necho "$@" >> ${played}\n`);
  chmodSync(player, 0o755);

  const silent = push("silent");
  await expect.poll(held).toBe(1);
  await window.click("button", "Inbox");
  await window.click("button", "Approve force push");
  expect(await silent).toBe("allow");
  await expect.poll(held).toBe(0);
  expect(existsSync(played)).toBe(false);

  await openSettings(window);
  await flip(window, "Play a sound", true);
  const loud = push("loud");
  await expect
    .poll(() => existsSync(played) && readFileSync(played, "utf8"))
    .toBe("--id message-new-instant\n");
  await window.press(Key.Control, "q").catch(() => "The window may go before the driver answers");
  expect(await loud).toBe("ask");
});

test("closing quits with the option off, with no tray, and with no library for one", async () => {
  const { world, desktop, frames, start, windows } = await scene();
  const panel = await Panel.start(world, desktop);
  world.write(join(world.root, "lib/libayatana-appindicator3.so.1"), "");
  world.write(join(world.root, "lib/libappindicator3.so.1"), "");
  const unlinked = start([], { LD_LIBRARY_PATH: join(world.root, "lib") });
  await windows(1);
  await frames.close();
  await exits(unlinked);

  const window = await AppWindow.open(world, { desktop, theme: "dark" });
  await openSettings(window);
  expect(await window.text()).not.toContain("No tray was found");
  await flip(window, "Close to the tray", false);
  await window.screenshot("settings-desktop-dark");
  await frames.close();
  await hasQuit(world);

  const again = await AppWindow.open(world, { desktop });
  await inboxEntry(panel, "nothing to decide");
  await panel.stop();
  await again.resize(1024, 640);
  await openSettings(again);
  await again.shows("No tray was found");
  await again.shows("No notification service answers");
  await flip(again, "Close to the tray", true);
  await again.screenshot("settings-desktop-light");
  await frames.close();
  await hasQuit(world);
});

test("a second start brings up the first, unless it is for another estate or has no bus", async () => {
  const { world, desktop, frames, start, windows } = await scene();
  await Panel.start(world, desktop);
  const first = start();
  await windows(1);
  await frames.close();
  await windows(0);
  await exits(start(["--tray"]));
  expect(frames.shown()).toEqual([]);
  symlinkSync(join(world.home, "estate"), join(world.home, "link"));
  await exits(start([], { WATCHBILL_HOME: join(world.home, "link") }));
  await windows(1);

  const other = await AppWindow.open(world, { desktop, env: { WATCHBILL_HOME: join(world.home, "other") } });
  await other.shows("Try the demo");
  const env = { DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(world.root, "run/no-bus")}` };
  const busless = await AppWindow.open(world, { desktop, env });
  await busless.shows("Watchbill is already open");
  expect(first.exitCode).toBeNull();
});

test("the demo leaves the owner's estate to another start, and is not offered at login", async () => {
  const world = newWorld();
  const demo = await AppWindow.open(world);
  const { desktop } = demo;
  await demo.click("button", "Try the demo");
  await openSettings(demo);
  expect(await demo.text()).not.toContain("Start at login");

  const own = await AppWindow.open(world, { desktop });
  await own.shows("Try the demo");
  await exits(world.spawn("watchbill-desktop", [], { env: desktop.env }));
});

test("the window comes back as it was, from the tray and after quitting", async () => {
  const { world, desktop, frames, start, windows } = await scene();
  const panel = await Panel.start(world, desktop);
  const isAt = (place: RegExp | string): Promise<void> => expect.poll(() => frames.place()).toMatch(place);
  async function throughTheTray(): Promise<void> {
    await frames.close();
    await windows(0);
    await panel.choose("Open");
    await windows(1);
  }
  let app = start();
  await inboxEntry(panel, "nothing to decide");
  const chosen = "1100x700 at 200,150";
  frames.put(200, 150, 1100, 700);
  await isAt(chosen);
  await throughTheTray();
  await isAt(chosen);
  await panel.choose("Quit");
  await exits(app);

  app = start();
  await windows(1);
  await isAt(chosen);
  await frames.toggleMaximised();
  await isAt(/^19\d\dx/);
  await frames.close();
  await windows(0);
  await panel.choose("Quit");
  await exits(app);

  start();
  await windows(1);
  await isAt(/^19\d\dx/);
  await frames.toggleMaximised();
  await isAt(/^1100x700/);
  await frames.toggleMaximised();
  await isAt(/^19\d\dx/);
  await throughTheTray();
  await isAt(/^19\d\dx/);
});

test("the login entry starts this estate in the tray, by a path that outlasts an upgrade", async () => {
  const { world, desktop, frames, push, windows } = await scene();
  const folder = join(world.home, ".config/autostart");
  const linked = join(world.root, "my $bin");
  world.write(join(linked, "keep"), "");
  symlinkSync(join(programs, "watchbill-desktop"), join(linked, "watchbill-desktop"));
  const window = await AppWindow.open(world, { desktop, env: { PATH: `${linked}:${world.env.PATH}` } });
  await openSettings(window);
  expect(existsSync(folder)).toBe(false);
  await flip(window, "Start at login", true);
  await flip(window, "Start at login", false);
  expect(readdirSync(folder)).toEqual([]);
  await flip(window, "Start at login", true);
  const entry = join(folder, String(readdirSync(folder)));
  expect(readFileSync(entry, "utf8")).toContain(`TryExec=${linked}/watchbill-desktop\n`);
  await frames.close();
  await hasQuit(world);

  // The launcher returns at once, so a shell stays to own the process group that the app is in.
  const login = (): unknown =>
    world.spawn("sh", ["-c", 'unset WATCHBILL_HOME; gio launch "$0" && exec sleep infinity', entry], {
      env: desktop.env,
      stdio: "ignore",
    });
  login();
  await windows(1);
  await frames.close();
  await hasQuit(world);

  const panel = await Panel.start(world, desktop);
  const notifications = await receiveNotifications(world, desktop);
  login();
  await inboxEntry(panel, "nothing to decide");
  const answer = push("early");
  await expect.poll(notifications).toContain("origin early");
  expect(frames.shown()).toEqual([]);
  dunstctl(world, desktop, "action");
  await windows(1);
  await panel.choose("Quit");
  expect(await answer).toBe("ask");
});
