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
