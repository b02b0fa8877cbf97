import type { ChildProcess } from "node:child_process";
import type { Desktop } from "./desktop";
import { until } from "./until";
import { killGroup, type World } from "./world";

const WATCHER = ["org.kde.StatusNotifierWatcher", "/StatusNotifierWatcher"];

/** A real tray on a desktop. It is read and clicked over the bus, as the panel itself does. */
export class Panel {
  private constructor(
    private readonly world: World,
    private readonly desktop: Desktop,
    private readonly programs: ChildProcess[],
  ) {}

  static async start(world: World, desktop: Desktop): Promise<Panel> {
    const options = { env: desktop.env, stdio: "ignore" } as const;
    const panel = new Panel(world, desktop, [world.spawn("status-notifier-watcher", [], options)]);
    const hasHost = (): string => panel.property(WATCHER, "Watcher", "IsStatusNotifierHostRegistered");
    await until("the tray's watcher to answer", hasHost);
    panel.programs.push(world.spawn("gtk-sni-tray-standalone", ["--bottom", "--size", "24"], options));
    await until("the tray to be drawn", () => hasHost().includes("true"));
    return panel;
  }

  async stop(): Promise<void> {
    for (const program of this.programs) await killGroup(program);
  }

  /** The labels in the icon's menu. */
  menu(): string[] {
    return this.entries().map(({ label }) => label);
  }

  async choose(start: string): Promise<void> {
    const { id } = await until(`the tray to offer ${start}`, () =>
      this.entries().find(({ label }) => label.startsWith(start)),
    );
    this.call(this.menuObject(), "com.canonical.dbusmenu.Event", id, "clicked", "<0>", "0");
  }

  iconFile(): string {
    const [folder, name] = ["IconThemePath", "IconName"].map((it) =>
      quoted(this.property(this.item(), "Item", it)),
    );
    return `${folder}/${name}.png`;
  }

  private entries(): Array<{ id: string; label: string }> {
    const layout = this.call(this.menuObject(), "com.canonical.dbusmenu.GetLayout", "0", "1", "['label']");
    return [...layout.matchAll(/<\((\d+), \{'label': <'(.+?)'>/g)].map(([, id = "", label = ""]) => ({
      id,
      label,
    }));
  }

  private item(): string[] {
    const name = quoted(this.property(WATCHER, "Watcher", "RegisteredStatusNotifierItems"));
    return [name, quoted(this.call(WATCHER, "org.kde.StatusNotifierWatcher.GetObjectPathForItemName", name))];
  }

  private menuObject(): string[] {
    const item = this.item();
    return item.with(1, quoted(this.property(item, "Item", "Menu")));
  }

  private property(object: string[], role: "Watcher" | "Item", name: string): string {
    return this.call(object, "org.freedesktop.DBus.Properties.Get", `org.kde.StatusNotifier${role}`, name);
  }

  private call([name = "", path = ""]: string[], method: string, ...args: string[]): string {
    const address = `--address=${this.desktop.env.DBUS_SESSION_BUS_ADDRESS}`;
    return this.world.run("gdbus", ["call", address, "-d", name, "-o", path, "-m", method, ...args]);
  }
}

function quoted(reply: string): string {
  const text = /'(.*?)'/.exec(reply)?.[1];
  if (text === undefined) throw new Error(`The tray answered ${reply}`);
  return text;
}
