import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { World } from "./world";
import { killGroup } from "./world";

/** A screen and a session bus that belong to one world. */
export class Desktop {
  private constructor(readonly env: Record<string, string>) {}

  static async start(world: World): Promise<Desktop> {
    const screen = world.spawn(
      "Xvfb",
      ["-displayfd", "1", "-screen", "0", "1920x1200x24", "-nolisten", "tcp"],
      { stdio: ["ignore", "pipe", "ignore"] },
    );
    // Asked politely, the X server removes its socket and lock file.
    world.defer(() => killGroup(screen, "SIGTERM"));

    // With no service folders, the bus cannot start the machine's portals and daemons.
    const config = join(world.root, "run/bus.conf");
    world.write(
      config,
      `<busconfig>
        <type>session</type>
        <listen>unix:dir=${join(world.root, "run")}</listen>
        <policy context="default">
          <allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/>
        </policy>
      </busconfig>`,
    );
    const bus = world.spawn("dbus-daemon", ["--config-file", config, "--print-address"], {
      stdio: ["ignore", "pipe", "ignore"],
    });
    const [display, address] = await Promise.all([firstLine(screen), firstLine(bus)]);
    return new Desktop({
      DISPLAY: `:${display}`,
      DBUS_SESSION_BUS_ADDRESS: address,
      GDK_BACKEND: "x11",
      NO_AT_BRIDGE: "1",
      // With no terminal the window would ask a login shell, which reads the machine's own files.
      TERM: "xterm-256color",
    });
  }
}

async function firstLine(child: ChildProcess): Promise<string> {
  const command = child.spawnargs.join(" ");
  if (!child.stdout) throw new Error(`${command} has no output`);
  const ended = once(child, "exit").then(() => undefined);
  const line = await Promise.race([once(createInterface(child.stdout), "line"), ended]);
  if (!line) throw new Error(`${command} ended before it was ready`);
  return line[0];
}
