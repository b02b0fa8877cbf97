import { useEffect, useEffectEvent } from "react";

/** Acts on Escape, unless a dialog, a menu or a field has already taken it. */
export function useEscape(act: () => void): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.key === "Escape" && !event.defaultPrevented) act();
  });
  useEffect(() => {
    window.addEventListener("keydown", onKeyDown);
    return () => window.removeEventListener("keydown", onKeyDown);
  }, []);
}
