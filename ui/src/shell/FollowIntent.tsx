import { Ban } from "lucide-react";
import { type ReactElement, useEffect, useState } from "react";
import { focusOn } from "../design/focus";
import { Notice } from "../design/Notice";
import { drawn, type Target } from "../design/targets";

/** A screen that has not drawn its target by then does not offer it. */
const PATIENCE_MS = 10_000;
/** Dashed, so that it is not taken for the focus. */
const RING = { outline: "2px dashed var(--accent)", outlineOffset: "4px" };

/**
 * Presses or shows each target as its screen draws it, so an action has one home: its button. The owner's next key
 * or click ends the intent.
 */
export function FollowIntent({ intent }: { intent: Target[] }): ReactElement | undefined {
  const [obstacle, setObstacle] = useState<string>();

  useEffect(() => {
    const left = [...intent];
    const next = (): HTMLElement | null => (left[0] ? drawn(left[0]) : null);
    const drawing = new MutationObserver(advance);
    function advance(): void {
      for (let found = next(); found; found = next()) {
        left.shift();
        if (!found.dataset.press) show(found);
        else if (found.getAttribute("aria-disabled")) setObstacle(found.title);
        else press(found);
      }
      if (left.length === 0) drawing.disconnect();
    }
    function end({ isTrusted }: Event): void {
      if (!isTrusted) return;
      clearTimeout(timer);
      drawing.disconnect();
      setObstacle(undefined);
    }
    setObstacle(undefined);
    drawing.observe(document.body, { childList: true, subtree: true });
    advance();

    const timer = setTimeout(() => {
      drawing.disconnect();
      if (left.length > 0) setObstacle((why) => why ?? "This screen does not offer it");
    }, PATIENCE_MS);
    const listening = new AbortController();
    for (const type of ["keydown", "click"]) {
      window.addEventListener(type, end, { capture: true, signal: listening.signal });
    }
    return () => {
      drawing.disconnect();
      listening.abort();
      clearTimeout(timer);
    };
  }, [intent]);

  if (!obstacle) return undefined;
  return (
    <Notice tone="neutral" icon={Ban}>
      <strong>That can’t be done now.</strong> {obstacle}.
    </Notice>
  );
}

function press(button: HTMLElement): void {
  // A tab opens as it takes the focus, and a dialog gives the focus back to where it was.
  button.focus();
  button.click();
}

/** The focus goes beside a button and never onto it: Tab reaches it, and a second Enter does not. */
function show(element: HTMLElement): void {
  if (element instanceof HTMLDetailsElement) element.open = true;
  const holder = (element instanceof HTMLButtonElement && element.parentElement) || element;
  // A field and a card have rings of their own.
  if (!holder.matches("input, textarea, [contenteditable], article")) {
    element.animate([RING, { ...RING, offset: 0.7 }, { ...RING, outline: "2px dashed transparent" }], 2500);
  }
  focusOn(holder);
  element.scrollIntoView({ block: "nearest" });
  if (holder !== element) tabOnTo(element, holder);
}

/** The next Tab goes to this button, and not to another decision before it in the row. */
function tabOnTo(button: HTMLElement, holder: HTMLElement): void {
  const listening = new AbortController();
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Tab" || event.shiftKey) return;
    event.preventDefault();
    button.focus();
  }
  holder.addEventListener("keydown", onKeyDown, { signal: listening.signal });
  holder.addEventListener("blur", () => listening.abort(), { once: true });
}
