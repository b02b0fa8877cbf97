import { Channel } from "@tauri-apps/api/core";
import { commands, type TerminalSize } from "../bindings";
import { unwrap } from "./refusal";

/** Attaches to a launch's terminal. An output of no bytes means that it has closed. */
export function openTerminal(launch: string, size: TerminalSize, onOutput: (bytes: number[]) => void) {
  const opening = unwrap(commands.terminalOpen(launch, size, new Channel(onOutput)));
  // tmux asks its terminal questions before `opening` is answered, and calls may overtake each other, so they queue.
  let queue: Promise<unknown> = opening;
  function send(command: (id: number) => Promise<unknown>): void {
    // A failure to open is reported once, by `opening`.
    queue = queue.then(() => opening.then(command)).catch(() => {});
  }
  return {
    opening,
    type: (keys: string) => send((id) => commands.terminalInput(id, keys)),
    resize: (size: TerminalSize) => send((id) => commands.terminalResize(id, size)),
    close: () => send(commands.terminalClose),
  };
}
