/** Stands between the page and the program, where Tauri sends each command as a `fetch`. */
import { until } from "./until";
import type { AppWindow } from "./window";

const INSTALL = `
  const send = window.fetch;
  const tap = (window.tap = { running: 0, holdsAllBut: null, held: [], refusal: null });
  window.fetch = async (url, options) => {
    const command = decodeURIComponent(url.split("/").at(-1));
    if (tap.holdsAllBut && !tap.holdsAllBut.includes(command) && !command.startsWith("plugin:")) {
      if (!tap.refusal) await new Promise((release) => tap.held.push(release));
      return Response.json(tap.refusal, { headers: { "Tauri-Response": "error" } });
    }
    tap.running += 1;
    return send(url, options).finally(() => { tap.running -= 1; });
  };`;

export class Commands {
  private constructor(private readonly window: AppWindow) {}

  static async of(window: AppWindow): Promise<Commands> {
    await window.evaluate(INSTALL);
    return new Commands(window);
  }

  /** Waits until nothing is loading, but for what is held. */
  async answered(): Promise<void> {
    await until("the window's commands to be answered", () =>
      this.window.evaluate(
        `return tap.running === 0 && (tap.holdsAllBut !== null || !document.querySelector(".unread"))`,
      ),
    );
  }

  async holdAllBut(...commands: string[]): Promise<void> {
    await this.window.evaluate("tap.holdsAllBut = arguments[0]", commands);
  }

  /** Fails the commands that are held, and those that would be. */
  async refuse(refusal: { code: string; message: string; hint: string }): Promise<void> {
    await this.window.evaluate(
      "tap.refusal = arguments[0]; for (const release of tap.held.splice(0)) release()",
      refusal,
    );
  }

  async restore(): Promise<void> {
    await this.window.evaluate("tap.holdsAllBut = tap.refusal = null");
  }
}
