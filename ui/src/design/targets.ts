/** What the palette may press for the owner: a button that opens a dialog, or whose work can be done over. */
type Pressable =
  | "new session"
  | "older sessions"
  | "tidy"
  | "fit"
  | "rename"
  | "role"
  | "make main"
  | "hand off"
  | "resume"
  | "close session"
  | "raise"
  | "stop"
  | "export"
  | "cancel handoff"
  | "back up"
  | "doctor"
  | "dismiss faults"
  | "away"
  | `${"tab" | "ask" | "trial" | "act" | "connection" | "import" | "remove" | "timeline"} ${string}`;

/** What it only brings into view: a field, a section, or a decision that is the owner's to make there. */
type Showable =
  | "editor"
  | "reply"
  | "new entry"
  | "new record"
  | "repair"
  | "away"
  | "seal"
  | "approve rotation"
  | `${"section" | "switch" | "card" | "act" | "new worktree"} ${string}`;

export type Target = Pressable | Showable;

/** The target's element, if it is drawn. */
export function drawn(target: Target): HTMLElement | null {
  const name = CSS.escape(target);
  return document.querySelector(`[data-press="${name}"], [data-show="${name}"]`);
}

declare module "react" {
  // The element says which may be done to it, so no entry of the palette can press a decision.
  interface HTMLAttributes<T> {
    "data-press"?: Pressable;
    "data-show"?: Showable;
  }
}
