import { useSyncExternalStore } from "react";

function subscribe(onChange: () => void): () => void {
  const listening = new AbortController();
  for (const type of ["focus", "blur"]) window.addEventListener(type, onChange, { signal: listening.signal });
  return () => listening.abort();
}

/** Whether this window is the one that the desktop's keys go to. */
export function useWindowFocus(): boolean {
  return useSyncExternalStore(subscribe, () => document.hasFocus());
}
