import { useEffect } from "react";
import type { Navigation } from "./place";
import { SCREEN_NAMES } from "./screens";

/** Ctrl+K opens the palette, and Ctrl with a digit opens that screen. Cmd serves as Ctrl. */
export function useShortcuts(go: Navigation["go"]): void {
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
      const screen = SCREEN_NAMES[Number(event.key) - 1];
      if (screen) go({ screen, dialog: null });
      else if (event.key.toLowerCase() === "k") go({ dialog: "palette" });
      else return;
      event.preventDefault();
    }
    window.addEventListener("keydown", onKeyDown);
    return () => window.removeEventListener("keydown", onKeyDown);
  }, [go]);
}
