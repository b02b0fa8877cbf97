import { useState } from "react";

/** Text being typed, kept across restarts until it is emptied. `name` must not change while mounted. */
export function useDraft(name: string): [string, (text: string) => void] {
  const key = `draft:${name}`;
  const [text, setText] = useState(() => localStorage.getItem(key) ?? "");
  function write(next: string): void {
    setText(next);
    if (next) localStorage.setItem(key, next);
    else localStorage.removeItem(key);
  }
  return [text, write];
}

/**
 * A choice that belongs to a draft, kept as its text is. The third part is for when the draft has been sent: the choice
 * stays on screen, and is no longer kept. `isValid` is for one that another version may have stored.
 */
export function useDraftChoice<Choice>(
  name: string,
  initial: Choice,
  isValid: (stored: Choice) => boolean = () => true,
): [Choice, (choice: Choice) => void, () => void] {
  const key = `draft:${name}`;
  const [choice, setChoice] = useState<Choice>(() => {
    try {
      const stored = JSON.parse(localStorage.getItem(key) ?? "");
      return isValid(stored) ? stored : initial;
    } catch {
      return initial;
    }
  });
  function choose(next: Choice): void {
    setChoice(next);
    if (JSON.stringify(next) === JSON.stringify(initial)) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(next));
  }
  return [choice, choose, () => localStorage.removeItem(key)];
}
