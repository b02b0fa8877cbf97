import type { LucideIcon } from "lucide-react";
import type { Move } from "../../navigation/place";

/** A row of the palette. It leads to a place, or runs a command that decides nothing and loses nothing. */
export interface Entry {
  label: string;
  icon: LucideIcon;
  /** Needed where two entries could share a label. */
  id?: string;
  aside?: string;
  chord?: string;
  disabledBecause?: string | false;
  /** Runs first. The palette stays open until it has succeeded. */
  run?: () => Promise<unknown>;
  place?: Move;
  /** What can be done with the session, task, handoff or project that it names. */
  actions?: Entry[];
}

export interface Group {
  heading: string;
  entries: Entry[];
}

export const keyOf = ({ id, label }: Entry): string => id ?? label;

/** A subject's actions, fit to stand among those of others. */
export function actionsOf(subject: Entry): Entry[] {
  return (subject.actions ?? []).map((action) => ({
    ...action,
    id: `${keyOf(action)} of ${keyOf(subject)}`,
  }));
}
