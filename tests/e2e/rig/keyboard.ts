/**
 * The window in the hands of someone with no pointer. The keys come from the X server, since WebDriver's own skip
 * the toolkit, and so could not show the focus leaving the page.
 *
 *     const keyboard = await Keyboard.at(world, window);
 *     await keyboard.choose("add entry", "Add a ledger entry");
 *     await keyboard.pressOn(/^Deny$/);
 *     expect([...keyboard.faults]).toEqual([]);
 */
import { until } from "./until";
import type { AppWindow } from "./window";
import type { World } from "./world";

const MOST_STOPS = 120;

interface Stop {
  /** The same for as long as the element lives. */
  id: number;
  name: string;
  isControl: boolean;
  /** Why a sighted person could not tell that the focus is here. */
  fault: string | null;
}

const READ_STOP = `
  const element = document.activeElement;
  const ids = (window.stopIds ??= new Map());
  if (!ids.has(element)) ids.set(element, ids.size);
  const name = element.getAttribute("aria-label") ?? element.labels?.[0]?.innerText ?? element.innerText;
  const around = (from) => (from ? [from, ...around(from.parentElement)] : []);
  function fault() {
    if (element === document.body) return "the focus is lost";
    if (element.matches("[data-holds-focus], [role=menu], [role^=menuitem]")) return null;
    const ringed = around(element).find((it) => getComputedStyle(it).outlineStyle !== "none");
    if (!ringed) return "it has no ring";
    const style = getComputedStyle(ringed);
    // At least the inner pixel of each side must be drawn.
    const reach = parseFloat(style.outlineOffset) + 1;
    const box = ringed.getBoundingClientRect();
    const cuts = (parent) => {
      const frame = parent.getBoundingClientRect();
      const isCut = (start, end) =>
        box[end] - box[start] <= frame[end] - frame[start] + 1
        && (box[start] - reach < frame[start] - 0.6 || box[end] + reach > frame[end] + 0.6);
      return getComputedStyle(parent).overflow !== "visible" && (isCut("left", "right") || isCut("top", "bottom"));
    };
    const cutter = around(ringed.parentElement).find(cuts);
    return cutter ? "its ring is cut by " + (cutter.className || cutter.tagName) : null;
  }
  return {
    id: ids.get(element),
    name: name.replace(/\\s+/g, " ").trim().slice(0, 80),
    isControl: element !== document.body && !element.matches("[data-holds-focus]"),
    fault: fault(),
  };`;

export class Keyboard {
  /** Each stop at which the focus could not be seen. */
  readonly faults = new Set<string>();

  private constructor(
    private readonly xdotool: (...args: string[]) => string,
    private readonly window: AppWindow,
  ) {}

  static async at(world: World, window: AppWindow): Promise<Keyboard> {
    const xdotool = (...args: string[]): string =>
      world.run("env", [`DISPLAY=${window.desktop.env.DISPLAY}`, "xdotool", ...args]).trim();
    // With no window manager, nothing else gives the window the keys.
    await until("the window", () =>
      xdotool("search", "--onlyvisible", "--name", "^Watchbill", "windowfocus"),
    );
    await window.evaluate("window.released = 0; addEventListener('keyup', () => window.released++, true)");
    return new Keyboard(xdotool, window);
  }

  /** Presses a key or a chord by its X name, such as `Return` or `ctrl+k`, and waits for the page to have had it. */
  async press(chord: string): Promise<void> {
    const released = (): Promise<number> => this.window.evaluate("return window.released");
    const before = await released();
    this.xdotool("key", chord);
    await until(`${chord} to arrive`, async () => (await released()) >= before + chord.split("+").length);
  }

  async type(text: string): Promise<void> {
    this.xdotool("type", "--", text);
    await until(`"${text}" in the field`, () =>
      this.window.evaluate(
        "const it = document.activeElement; return (it.value ?? it.innerText).includes(arguments[0])",
        text,
      ),
    );
  }

  focusIs(selector: string): Promise<unknown> {
    return until(`the focus on ${selector}`, async () => {
      if (await this.window.evaluate("return document.activeElement.matches(arguments[0])", selector))
        return true;
      throw new Error(`It is on: ${(await this.stop()).name}`);
    });
  }

  async tabTo(name: RegExp, key = "Tab"): Promise<void> {
    const passed: string[] = [];
    for (
      let stop = await this.stop();
      !stop.isControl || !name.test(stop.name);
      stop = await this.step(key)
    ) {
      if (passed.push(stop.name) > MOST_STOPS)
        throw new Error(`${key} never reaches ${name}:\n${passed.join("\n")}`);
    }
  }

  /** Tabs to a control, waits until it is enabled, and presses Enter. */
  async pressOn(name: RegExp, key = "Tab"): Promise<void> {
    await this.tabTo(name, key);
    await this.focusIs(":not([aria-disabled=true])");
    await this.press("Return");
  }

  /** Takes the palette's row for these words. */
  async choose(typed: string, row: RegExp | string): Promise<void> {
    await this.press("ctrl+k");
    await this.focusIs(".palette input");
    await this.type(typed);
    await this.window.shows(row, ".palette [data-selected=true]");
    await this.press("Return");
    await until("the palette to close", async () => (await this.window.text(".palette")) === "");
  }

  /** Tabs until a stop comes up again, and gives the names of the ring of stops that it closes. */
  async round(key = "Tab"): Promise<string[]> {
    const stops: Stop[] = [];
    while (stops.length < MOST_STOPS) {
      const stop = await this.step(key);
      const first = stops.findIndex(({ id }) => id === stop.id);
      if (first >= 0) return stops.slice(first).map(({ name }) => name);
      stops.push(stop);
    }
    throw new Error(`${key} never comes round:\n${stops.map(({ name }) => name).join("\n")}`);
  }

  private async step(key: string): Promise<Stop> {
    await this.press(key);
    const stop = await this.stop();
    if (stop.fault) this.faults.add(`${await this.window.text("h1")}, ${stop.name}: ${stop.fault}`);
    return stop;
  }

  private stop(): Promise<Stop> {
    return this.window.evaluate(READ_STOP);
  }
}
