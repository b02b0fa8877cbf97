import type { ReactElement } from "react";

export function HandoffsScreen(): ReactElement | null {
  return null;
}
