import type { Desktop } from "./desktop";
import { until } from "./until";
import type { World } from "./world";

/** A real window manager on a desktop, which closes, moves and maximises Watchbill's window. */
export class Frames {
  private constructor(
    private readonly world: World,
    private readonly desktop: Desktop,
  ) {}

  static async start(world: World, desktop: Desktop): Promise<Frames> {
    // It counts a border in a window's place, but not in a request to move there.
    world.spawn("evilwm", ["--fn", "fixed", "--bw", "0"], { env: desktop.env, stdio: "ignore" });
    const frames = new Frames(world, desktop);
    await until("the window manager to start", () => frames.xdotool("get_num_desktops"));
    return frames;
  }

  /** Watchbill's windows that are on the screen. */
  shown(): string[] {
    try {
      return this.xdotool("search", "--onlyvisible", "--name", "^Watchbill( [(][0-9]+[)])?$").split("\n");
    } catch {
      // It fails when it finds none.
      return [];
    }
  }

  title(): string {
    return this.onWindow("getwindowname");
  }

  /** As in `1280x800 at 40,60`. */
  place(): string {
    const [, at, size] = /Position: (\S+).*Geometry: (\S+)/s.exec(this.onWindow("getwindowgeometry")) ?? [];
    return `${size} at ${at}`;
  }

  put(x: number, y: number, width: number, height: number): void {
    this.onWindow("windowsize", width, height);
    this.onWindow("windowmove", x, y);
  }

  close(): Promise<void> {
    return this.press("ctrl+alt+Escape");
  }

  toggleMaximised(): Promise<void> {
    return this.press("ctrl+alt+x");
  }

  async press(keys: string): Promise<void> {
    await until("the window to have the focus", () => {
      this.onWindow("windowactivate");
      return this.shown().includes(this.xdotool("getactivewindow"));
    });
    this.xdotool("key", keys);
  }

  private onWindow(command: string, ...args: number[]): string {
    return this.xdotool(command, this.shown()[0] ?? "no window", ...args.map(String));
  }

  private xdotool(...args: string[]): string {
    return this.world.run("env", [`DISPLAY=${this.desktop.env.DISPLAY}`, "xdotool", ...args]).trim();
  }
}
