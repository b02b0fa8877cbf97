import { type KeyboardEvent, type RefObject, useLayoutEffect, useRef } from "react";
import { isPressed, KEYS } from "./keys";
import "./focus.css";

/** Gives the focus to a control, or to a container, from which Tab goes on and in which Enter presses nothing. */
export function focusOn(element: HTMLElement): void {
  if (element.tabIndex < 0 && !element.hasAttribute("tabindex") && !element.isContentEditable) {
    element.tabIndex = -1;
    element.dataset.holdsFocus = "";
  }
  element.focus({ preventScroll: true });
}

export function focusOnScreen(): void {
  const screen = document.querySelector("main");
  if (screen) focusOn(screen);
}

/** Back to what opened a dialog or a panel, or else to the screen. */
export function returnFocus(opener: Element | null): void {
  if (opener instanceof HTMLElement && opener.isConnected && opener !== document.body) focusOn(opener);
  else focusOnScreen();
}

/** Moves the focus up or down among the elements that match `rows`, within the nearest `list`. */
export function stepByArrow(event: KeyboardEvent<HTMLElement>, list: string, rows: string): void {
  const step = Number(isPressed(event, KEYS.screens.next)) - Number(isPressed(event, KEYS.screens.previous));
  if (!step) return;
  event.preventDefault();
  const all = [...(event.currentTarget.closest(list)?.querySelectorAll<HTMLElement>(rows) ?? [])];
  all[all.indexOf(event.currentTarget) + step]?.focus();
}

/** A side panel takes the focus for each new subject, unless the owner is typing, and gives it back as it closes. */
export function usePanelFocus(subject: string): RefObject<HTMLElement | null> {
  const ref = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const [panel, opener] = [ref.current, document.activeElement];
    if (!panel || !subject) return;
    if (!panel.contains(opener) && !opener?.closest("[role=dialog], [role=menu], input, textarea"))
      focusOn(panel);
    return () => {
      if (panel.contains(document.activeElement)) returnFocus(opener);
    };
  }, [subject]);
  return ref;
}

/**
 * When what has the focus leaves the page, as a pressed Deny does, the nearest thing around it that stays takes over.
 * No event tells of that, so the parents of the focused element are watched, and nothing else is.
 */
export function keepFocus(): void {
  let focused: Element | undefined;
  let parents: HTMLElement[] = [];
  const removals = new MutationObserver(() => {
    if (document.activeElement !== document.body || focused?.isConnected) return;
    // A dialog or a menu has no parent that stays, and sees to the focus itself.
    for (const parent of parents.filter(({ isConnected }) => isConnected)) {
      if (parent.id === "root") focusOnScreen();
      else focusOn(parent);
      if (document.activeElement !== document.body) return;
    }
  });
  document.addEventListener("focusin", ({ target }) => {
    if (!(target instanceof Element)) return;
    focused = target;
    parents = [];
    removals.disconnect();
    for (
      let parent = target.parentElement;
      parent && parent !== document.body;
      parent = parent.parentElement
    ) {
      parents.push(parent);
      removals.observe(parent, { childList: true });
    }
  });
}

/** Tab scrolls a field only as far as its caret, and anything else only as far as its edge, which hides the ring. */
export function revealFocus(): void {
  document.addEventListener("keyup", ({ code, target }) => {
    if (code !== "Tab" || !(target instanceof Element)) return;
    // The graph pans by itself, and a terminal's field is not where it seems to be.
    if (target.matches(":is(input, textarea, select, button):not(.react-flow *, .xterm *)")) {
      target.scrollIntoView({ block: "nearest" });
    }
  });
}
