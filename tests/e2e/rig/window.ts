/**
 * The real window, driven over W3C WebDriver.
 *
 *     const window = await AppWindow.open(world, { theme: "dark" });
 *     await window.resize(1024, 640);
 *     await window.click("button", /^Approve/);
 *     await window.shows("Approved");
 *     await window.screenshot("inbox-dark");
 *
 * It talks to WebKitWebDriver directly. On Linux, tauri-driver is a proxy in front of that program
 * which only sets the variable and the capability that `open` sets.
 */
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { dirname, join, resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { Desktop } from "./desktop";
import { AFTER_PASTE_MS } from "./terminal";
import { until } from "./until";
import { checkout, killGroup, programs, type World } from "./world";

const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";

/** Elements that have each role without saying so. */
const IMPLICIT_ROLES: Record<string, string> = {
  button: "button",
  link: "a[href]",
  textbox: "input:not([type]), input[type=text], textarea",
  checkbox: "input[type=checkbox]",
  radio: "input[type=radio]",
  heading: "h1, h2, h3, h4",
  article: "article",
  row: "tr",
};

const FIND_BY_ROLE = `
  const [selector, source, flags] = arguments;
  const labelledBy = (element) => element.getAttribute("aria-labelledby")
    ?.split(" ").map((id) => document.getElementById(id)?.innerText).join(" ");
  const nameOf = (element) => labelledBy(element) ?? element.getAttribute("aria-label")
    ?? element.labels?.[0]?.innerText ?? element.innerText ?? "";
  return [...document.querySelectorAll(selector)].find((element) =>
    element.getClientRects().length > 0 && !element.disabled
    && element.getAttribute("aria-disabled") !== "true"
    && new RegExp(source, flags).test(nameOf(element).replace(/\\s+/g, " ").trim())) ?? null;`;

export const GRAPH_NODE = ".react-flow__node";
export const SCREEN = ".xterm-rows";
/** What a session shows after its turn, whether or not its conversation was in view. */
export const FINISHED = /Idle|Done, unread/;
export const EDGE_LABEL = ".link-label";

export const Key = {
  Enter: "\uE007",
  Escape: "\uE00C",
  Backspace: "\uE003",
  Tab: "\uE004",
  Control: "\uE009",
  Down: "\uE015",
  F6: "\uE036",
};

export interface WindowOptions {
  theme?: "light" | "dark";
  /** A desktop to open on; by default the window gets one of its own. */
  desktop?: Desktop;
  /** What to start in place of `watchbill-desktop`. */
  program?: string;
  args?: string[];
  /** Laid over the world's environment, which the sessions that the window starts inherit too. */
  env?: Record<string, string>;
}

export class AppWindow {
  private constructor(
    private readonly session: string,
    private readonly driver: ChildProcess,
    readonly desktop: Desktop,
  ) {}

  static async open(world: World, options: WindowOptions = {}): Promise<AppWindow> {
    const desktop = options.desktop ?? (await Desktop.start(world));
    const port = await freePort();
    const driver = world.spawn("WebKitWebDriver", [`--port=${port}`, "--host=127.0.0.1"], {
      cwd: world.home,
      stdio: ["ignore", "ignore", process.env.E2E_VERBOSE ? "inherit" : "ignore"],
      env: {
        ...desktop.env,
        TAURI_WEBVIEW_AUTOMATION: "true",
        GTK_THEME: options.theme === "dark" ? "Adwaita:dark" : "Adwaita",
        ...options.env,
      },
    });
    const url = `http://127.0.0.1:${port}`;
    await until("WebKitWebDriver to listen", () => send("GET", `${url}/status`));
    const binary = options.program ?? join(programs, "watchbill-desktop");
    const browser = { binary, args: options.args ?? [] };
    const { sessionId } = await send<{ sessionId: string }>("POST", `${url}/session`, {
      capabilities: { alwaysMatch: { "webkitgtk:browserOptions": browser } },
    });
    const window = new AppWindow(`${url}/session/${sessionId}`, driver, desktop);
    world.views.push(() => window.text());
    await until("the window to draw", async () => (await window.text()) !== "");
    return window;
  }

  /** Runs a function body in the page. A promise that it returns is awaited. */
  evaluate<T>(script: string, ...args: unknown[]): Promise<T> {
    return this.post("/execute/sync", { script, args });
  }

  /** Calls an operation as the page would, for a test whose subject is not the screen. */
  async call(operation: string, request: object): Promise<unknown> {
    const invoke = "return window.__TAURI_INTERNALS__.invoke(...arguments).catch((refusal) => ({ refusal }))";
    const answer = await this.evaluate<{ refusal?: unknown } | null>(invoke, operation, request);
    if (answer?.refusal) throw new Error(`${operation} was refused: ${JSON.stringify(answer.refusal)}`);
    return answer;
  }

  /** The visible text of everything that matches a CSS selector. */
  text(selector = "body"): Promise<string> {
    return this.evaluate(
      "return [...document.querySelectorAll(arguments[0])].map((e) => e.innerText).join('\\n')",
      selector,
    );
  }

  async shows(expected: RegExp | string, selector = "body"): Promise<void> {
    await until(`the window to show ${expected}`, async () => {
      const text = await this.text(selector);
      if (typeof expected === "string" ? text.includes(expected) : expected.test(text)) return true;
      throw new Error(`It shows:\n${text}`);
    });
  }

  /** Clicks the first enabled element with this role whose name starts with, or matches, `name`. */
  click(role: string, name: RegExp | string): Promise<void> {
    return this.act(role, name, "click", {});
  }

  type(name: RegExp | string, text: string): Promise<void> {
    return this.act("textbox", name, "value", { text });
  }

  /** Types into the terminal that is in view. */
  async typeInTerminal(keys: string): Promise<void> {
    await this.evaluate("document.querySelector('.xterm textarea').focus()");
    for (const key of keys) await this.press(key);
  }

  /** Types a line at Claude Code's prompt in the embedded terminal, and sends it. */
  async submitInTerminal(line: string): Promise<void> {
    await this.shows("❯", SCREEN);
    await this.typeInTerminal(line);
    await this.shows(line, SCREEN);
    await pause(AFTER_PASTE_MS);
    await this.typeInTerminal(Key.Enter);
  }

  /** Presses keys together, as in `press(Key.Control, "k")`. */
  async press(...keys: string[]): Promise<void> {
    const actions = [
      ...keys.map((value) => ({ type: "keyDown", value })),
      ...keys.toReversed().map((value) => ({ type: "keyUp", value })),
    ];
    await this.post("/actions", { actions: [{ type: "key", id: "keyboard", actions }] });
  }

  async resize(width: number, height: number): Promise<void> {
    // The driver waits for a change of size, so it never answers a request for the present one.
    if (await this.evaluate(`return outerWidth === ${width} && outerHeight === ${height}`)) return;
    await this.post("/window/rect", { width, height });
    await until(`a width of ${width}`, () => this.evaluate(`return innerWidth === ${width}`));
  }

  /** Saves `tests/artifacts/<name>.png` once fonts and finite animations have settled. */
  async screenshot(name: string): Promise<string> {
    // WebKit answers only after its next frame, and an idle page draws none.
    const repaint = await this.evaluate<number>(`const { style } = document.body;
      return setInterval(() => { style.opacity = style.opacity ? "" : "0.9999"; }, 100)`);
    await this.evaluate(`return Promise.allSettled([
      document.fonts.ready,
      ...document.getAnimations()
        .filter((animation) => animation.effect.getComputedTiming().endTime < 2000)
        .map((animation) => animation.finished),
    ]).then(() => null)`);
    const file = resolve(checkout, "tests/artifacts", `${name}.png`);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, await send<string>("GET", `${this.session}/screenshot`), "base64");
    await this.evaluate("clearInterval(arguments[0]); document.body.style.opacity = ''", repaint);
    return file;
  }

  /** Ends the program without warning, which is the harder case for whoever waits on it. */
  close(): Promise<void> {
    return killGroup(this.driver);
  }

  private async act(role: string, name: RegExp | string, action: string, body: object): Promise<void> {
    const selector = [`[role="${role}"]`, IMPLICIT_ROLES[role]].filter(Boolean).join(", ");
    const { source, flags } =
      typeof name === "string" ? new RegExp(`^${name.replace(/[^\w ]/g, "\\$&")}`) : name;
    // Finding is retried with the action, since a render in between makes the element stale.
    await until(`the ${role} "${name}"`, async () => {
      const found = await this.evaluate<Record<string, string> | null>(FIND_BY_ROLE, selector, source, flags);
      if (!found) throw new Error(`The window shows:\n${await this.text()}`);
      await this.post(`/element/${found[ELEMENT]}/${action}`, body);
      return true;
    });
  }

  private post<T>(path: string, body: object): Promise<T> {
    return send("POST", this.session + path, body);
  }
}

async function send<T>(method: string, url: string, body?: object): Promise<T> {
  const response = await fetch(url, {
    method,
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(90_000),
  });
  const { value } = await response.json();
  if (!response.ok) throw new Error(`WebDriver: ${value.error}: ${value.message}`);
  return value;
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
