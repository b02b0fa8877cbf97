import { defaultFilter } from "cmdk";
import { actionsOf, type Entry, keyOf } from "./entry";

const MOST = 30;

interface Found {
  action: Entry;
  isOpen: boolean;
  /** How much of its subject's name was typed, from 0 to 1. */
  fit: number;
}

/**
 * The entries that `text` finds, the best first. An action is found by its own words and its subject's together, as
 * in "rename qa", and goes to the subject that those name most fully: "shop" is the project, and not "shop | MAIN".
 * Among equals, those of `open`, the subject in view, rank with the entries, and the others' come after.
 */
export function matching(entries: Entry[], text: string, open?: Entry): Entry[] {
  const typed = text.toLowerCase().trim().split(/\s+/);
  const best = (found: Entry[]): Entry[] => found.toSorted((a, b) => score(b, text) - score(a, text));
  const actions = (subject: Entry): Found[] =>
    actionsOf(subject).flatMap((action) => {
      const rest = typed.filter((word) => !begins(wordsOf(action.label))(word));
      if (rest.length === typed.length || !rest.every(begins(wordsOf(subject.label)))) return [];
      const fit = Math.min(1, letters(rest.join("")) / (letters(subject.label) || 1));
      const isOpen = open !== undefined && keyOf(subject) === keyOf(open);
      return [{ action: { ...action, aside: subject.label }, isOpen, fit }];
    });

  const named = entries.filter(({ label }) => typed.every(begins(wordsOf(label))));
  const found = entries
    .flatMap(actions)
    .toSorted((a, b) => b.fit - a.fit || score(b.action, text) - score(a.action, text));
  const leads = ({ isOpen, fit }: Found): boolean => isOpen && fit === found[0]?.fit;
  return [
    ...best([...found.filter(leads).map(({ action }) => action), ...named]),
    ...found.filter((it) => !leads(it)).map(({ action }) => action),
  ].slice(0, MOST);
}

/** The entries that have the letters of `text` in order, for when nothing has its words. */
export function resembling(entries: Entry[], text: string): Entry[] {
  const found = entries.filter((entry) => score(entry, text) > 0);
  return found.toSorted((a, b) => score(b, text) - score(a, text)).slice(0, MOST);
}

function score({ label }: Entry, text: string): number {
  return defaultFilter(label, text.trim());
}

function letters(text: string): number {
  return text.replace(/[^\p{L}\p{N}]/gu, "").length;
}

/** Both ways, so that "agent-2" and "2" each find AGENT-2. */
function wordsOf(label: string): string[] {
  const lower = label.toLowerCase();
  return [...lower.split(/\s+/), ...lower.split(/[^\p{L}\p{N}]+/u)];
}

function begins(words: string[]): (start: string) => boolean {
  return (start) => words.some((word) => word.startsWith(start));
}
