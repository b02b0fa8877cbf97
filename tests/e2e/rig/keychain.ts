import type { Desktop } from "./desktop";
import { until } from "./until";
import type { World } from "./world";

/** Starts a real, empty and unlocked keychain on a desktop. The function returned counts Watchbill's keys in it. */
export async function startKeychain(world: World, desktop: Desktop): Promise<() => number> {
  const daemon = world.spawn("gnome-keyring-daemon", ["--foreground", "--unlock", "--components=secrets"], {
    env: desktop.env,
    stdio: ["pipe", "ignore", "ignore"],
  });
  daemon.stdin?.end("made-up password");
  const search = () =>
    world.run("dbus-send", [
      `--bus=${desktop.env.DBUS_SESSION_BUS_ADDRESS}`,
      "--print-reply",
      "--dest=org.freedesktop.secrets",
      "/org/freedesktop/secrets",
      "org.freedesktop.Secret.Service.SearchItems",
      "dict:string:string:service,watchbill",
    ]);
  await until("the keychain to answer", search);
  return () => search().split("object path").length - 1;
}
