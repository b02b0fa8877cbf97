import { replaceEqualDeep } from "@tanstack/react-query";
import { useState } from "react";

/** `value`, with each part that has not changed kept as the same object, so that an event redraws one node. */
export function useUnchanged<T>(value: T): T {
  const [last, setLast] = useState({ value, kept: value });
  if (last.value === value) return last.kept;
  const kept = replaceEqualDeep(last.kept, value);
  setLast({ value, kept });
  return kept;
}
