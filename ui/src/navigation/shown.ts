import { useSyncExternalStore } from "react";

/** What a dialog is open on, where that is no part of a `Place`. */
export class Shown<Subject> {
  private subject: Subject | null = null;
  private readonly listeners = new Set<() => void>();

  readonly show = (subject: Subject | null): void => {
    this.subject = subject;
    for (const listener of this.listeners) listener();
  };

  readonly read = (): Subject | null => this.subject;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };
}

export function useShown<Subject>({ subscribe, read }: Shown<Subject>): Subject | null {
  return useSyncExternalStore(subscribe, read);
}
