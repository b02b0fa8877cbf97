import { defaultFilter } from "cmdk";
import { actionsOf, type Entry, keyOf } from "./entry";

const MOST = 30;

/**
 * The entries that `text` finds, the best first. An action is found by its own words and its subject's together, as
 * in "rename qa". Those of `open`, the subject in view, rank with the entries, and the others' come after.
 */
export function matching(entries: Entry[], text: string, open?: Entry): Entry[] {
  const typed = text.toLowerCase().trim().split(/\s+/);
  const best = (found: Entry[]): Entry[] => found.toSorted((a, b) => score(b, text) - score(a, text));
  const actions = (subject: Entry): Entry[] => {
    const theirs = wordsOf(subject.label);
    return actionsOf(subject)
      .filter(({ label }) => {
        const own = wordsOf(label);
        return typed.some(begins(own)) && typed.every(begins([...own, ...theirs]));
      })
      .map((action) => ({ ...action, aside: subject.label }));
  };

  const named = entries.filter(({ label }) => typed.every(begins(wordsOf(label))));
  const others = entries.filter((entry) => !open || keyOf(entry) !== keyOf(open));
  const found = [...best([...(open ? actions(open) : []), ...named]), ...best(others.flatMap(actions))];
  return found.slice(0, MOST);
}

/** The entries that have the letters of `text` in order, for when nothing has its words. */
export function resembling(entries: Entry[], text: string): Entry[] {
  const found = entries.filter((entry) => score(entry, text) > 0);
  return found.toSorted((a, b) => score(b, text) - score(a, text)).slice(0, MOST);
}

function score({ label }: Entry, text: string): number {
  return defaultFilter(label, text.trim());
}

/** Both ways, so that "agent-2" and "2" each find AGENT-2. */
function wordsOf(label: string): string[] {
  const lower = label.toLowerCase();
  return [...lower.split(/\s+/), ...lower.split(/[^\p{L}\p{N}]+/u)];
}

function begins(words: string[]): (start: string) => boolean {
  return (start) => words.some((word) => word.startsWith(start));
}
