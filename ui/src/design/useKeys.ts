import { useEffect, useEffectEvent } from "react";
import { isForWindow, isPressed, type Shortcut } from "./keys";

/** Acts on one of these shortcuts wherever the focus is, unless what has the focus takes the key. */
export function useKeys<S extends Shortcut>(shortcuts: readonly S[], act: (pressed: S) => void): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const pressed = shortcuts.find((shortcut) => isPressed(event, shortcut));
    if (!pressed || !isForWindow(event)) return;
    event.preventDefault();
    act(pressed);
  });
  useEffect(() => {
    window.addEventListener("keydown", onKeyDown);
    return () => window.removeEventListener("keydown", onKeyDown);
  }, []);
}
