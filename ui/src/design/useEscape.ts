import { KEYS } from "./keys";
import { useKeys } from "./useKeys";

/** Acts on Escape, unless a dialog, a menu or a field has already taken it. */
export function useEscape(act: () => void): void {
  useKeys([KEYS.anywhere.close], act);
}
