import type { LucideIcon } from "lucide-react";
import type { Tone } from "../../../design/tone";

/** The one thing that the page says on top. */
export interface Verdict {
  tone: Tone;
  icon: LucideIcon;
  title: string;
  text: string;
}
