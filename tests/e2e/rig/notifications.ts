import type { Desktop } from "./desktop";
import { until } from "./until";
import type { World } from "./world";

/** Starts a real notification daemon on a desktop. The function returned gives all it has been sent. */
export async function receiveNotifications(world: World, desktop: Desktop): Promise<() => string> {
  const daemon = world.spawn("dunst", ["-print"], { env: desktop.env, stdio: ["ignore", "pipe", "ignore"] });
  let received = "";
  daemon.stdout?.setEncoding("utf8").on("data", (chunk: string) => {
    received += chunk;
  });
  await until("the notification daemon to answer", () =>
    world.run("dbus-send", [
      `--bus=${desktop.env.DBUS_SESSION_BUS_ADDRESS}`,
      "--print-reply",
      "--dest=org.freedesktop.Notifications",
      "/org/freedesktop/Notifications",
      "org.freedesktop.Notifications.GetCapabilities",
    ]),
  );
  return () => received;
}

/** Runs `dunstctl`. Its `action` is a click on the top notification. */
export function dunstctl(world: World, desktop: Desktop, ...args: string[]): string {
  const bus = `DBUS_SESSION_BUS_ADDRESS=${desktop.env.DBUS_SESSION_BUS_ADDRESS}`;
  return world.run("env", [bus, "dunstctl", ...args]).trim();
}
