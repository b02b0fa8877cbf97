import { FitAddon } from "@xterm/addon-fit";
import { type ITheme, Terminal } from "@xterm/xterm";
import { isPressed, KEYS } from "../../design/keys";
import { openTerminal } from "../../estate/terminal";
import "@xterm/xterm/css/xterm.css";

const FONT_SIZE = 12;
/** Ctrl+J. Every harness takes it for a line break, and tmux passes it on with no extended keys to agree on. */
const NEW_LINE = "\n";

interface Listener {
  onClosed: () => void;
  /** The owner wants the keyboard back. */
  onLeave: () => void;
}

/** Draws a launch's terminal in `frame`, and carries keys and sizes to it, until `leaving` is aborted. */
export async function attach(
  frame: HTMLElement,
  launch: string,
  { onClosed, onLeave }: Listener,
  leaving: AbortSignal,
): Promise<void> {
  const fontFamily = token("--font-mono");
  // Cells are measured once, so the typeface has to be there first.
  await document.fonts.load(`${FONT_SIZE}px ${fontFamily}`);
  if (leaving.aborted) return;

  const terminal = new Terminal({
    fontFamily,
    fontSize: FONT_SIZE,
    theme: theme(),
    // A harness picks its colours for a background that it can't see.
    minimumContrastRatio: 4.5,
    // tmux keeps the history.
    scrollback: 0,
  });
  const fit = new FitAddon();
  terminal.loadAddon(fit);
  terminal.open(frame);
  fit.fit();
  terminal.attachCustomKeyEventHandler((event) => {
    if (isShiftEnter(event)) {
      event.preventDefault();
      if (event.type === "keydown") terminal.input(NEW_LINE);
      return false;
    }
    if (!isPressed(event, KEYS.screens.leaveTerminal)) return true;
    event.preventDefault();
    onLeave();
    return false;
  });
  const sizes = new ResizeObserver(() => fit.fit());
  sizes.observe(frame);
  leaving.addEventListener("abort", () => {
    sizes.disconnect();
    terminal.dispose();
  });

  const remote = openTerminal(launch, { cols: terminal.cols, rows: terminal.rows }, (bytes) => {
    if (leaving.aborted) return;
    if (bytes.length === 0) onClosed();
    else terminal.write(Uint8Array.from(bytes));
  });
  terminal.onData(remote.type);
  terminal.onResize(remote.resize);
  leaving.addEventListener("abort", remote.close);
  await remote.opening;
}

/** A terminal sends this as a plain Enter, which would submit the prompt. */
function isShiftEnter({ key, shiftKey, ctrlKey, altKey, metaKey, isComposing }: KeyboardEvent): boolean {
  return key === "Enter" && shiftKey && !(ctrlKey || altKey || metaKey || isComposing);
}

function token(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(name).trim();
}

function theme(): ITheme {
  const [background, foreground] = [token("--terminal"), token("--terminal-ink")];
  return { background, foreground, cursor: foreground, cursorAccent: background };
}
