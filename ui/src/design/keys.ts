export interface Shortcut {
  /** Any one of them does it. Each is a `KeyboardEvent.key`, with "Ctrl+" before it if that is held. */
  chords: readonly string[];
  does: string;
}

/** Every key that the window binds, but for the screens' digits. The sheet of shortcuts is drawn from this. */
export const KEYS = {
  anywhere: {
    palette: { chords: ["Ctrl+K"], does: "Open the command palette" },
    newSession: { chords: ["Ctrl+N"], does: "New session" },
    settings: { chords: ["Ctrl+,"], does: "Settings" },
    sheet: { chords: ["?", "Ctrl+/"], does: "Show these shortcuts" },
    close: { chords: ["Escape"], does: "Close a dialog or a side panel" },
    quit: { chords: ["Ctrl+Q"], does: "Quit" },
  },
  palette: {
    narrow: { chords: ["Tab"], does: "List the selected row’s actions" },
    widen: { chords: ["Backspace"], does: "Back to everything" },
  },
  screens: {
    nextUnread: { chords: ["U"], does: "Next unread session, in Sessions" },
    start: { chords: ["Ctrl+Enter"], does: "Start the new session, from its prompt" },
    save: { chords: ["Ctrl+S"], does: "Save the goal or the policy" },
    next: { chords: ["ArrowDown"], does: "Next match, or line of a diff" },
    previous: { chords: ["ArrowUp"], does: "Previous match, or line" },
    leaveTerminal: { chords: ["F6"], does: "Leave a terminal" },
  },
} as const satisfies Record<string, Record<string, Shortcut>>;

type Press = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">;

/** Cmd serves as Ctrl. Shift is let pass with a digit or a sign, since some layouts can't type those without it. */
export function isPressed(press: Press, { chords }: Shortcut): boolean {
  const { code, ctrlKey, metaKey, altKey, shiftKey } = press;
  // A layout with no Latin letters has its shortcuts where the Latin ones would be.
  const key = /^(?!\p{sc=Latin})\p{L}$/u.test(press.key) ? code.replace("Key", "") : press.key;
  if (altKey || (shiftKey && /^\p{L}/u.test(key))) return false;
  const pressed = `${ctrlKey || metaKey ? "Ctrl+" : ""}${key}`.toLowerCase();
  return chords.some((chord) => chord.toLowerCase() === pressed);
}

/** A terminal keeps every key, and a field keeps those that type. */
export function isForWindow({ target, key, ctrlKey, metaKey, defaultPrevented }: KeyboardEvent): boolean {
  const isIn = (selector: string): boolean => target instanceof Element && target.closest(selector) !== null;
  const types =
    !ctrlKey && !metaKey && key.length === 1 && isIn("input, textarea, select, [contenteditable]");
  return !defaultPrevented && !types && !isIn(".xterm");
}
