import type { LucideIcon } from "lucide-react";
import type { Tone } from "./tone";

/** How a state is drawn. Its colour never goes without its word and its icon. */
export interface Look {
  label: string;
  icon: LucideIcon;
  tone: Tone;
}

export interface Wording extends Look {
  meaning: string;
}
