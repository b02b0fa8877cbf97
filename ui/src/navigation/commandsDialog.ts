import { useSyncExternalStore } from "react";

// It is no part of a `Place`: the first run opens it before there is a shell, and a form stays open beneath it.
let shown: string | null = null;
const listeners = new Set<() => void>();

/** Opens a project's set-up and tests, or closes them. */
export function showCommandsOf(project: string | null): void {
  shown = project;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useCommandsShown(): string | null {
  return useSyncExternalStore(subscribe, () => shown);
}
