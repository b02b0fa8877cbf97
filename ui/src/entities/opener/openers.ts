import { Code, FolderOpen, type LucideIcon, SquareTerminal } from "lucide-react";
import type { Opener, Session } from "../../bindings";

export const OPENERS: { opener: Opener; label: string; icon: LucideIcon }[] = [
  { opener: "editor", label: "Open in editor", icon: Code },
  { opener: "terminal", label: "Open in terminal", icon: SquareTerminal },
  { opener: "files", label: "Open in file manager", icon: FolderOpen },
];

export const JUMP = "Jump to its tmux pane";

export function whyNoPane({ status, pane, terminal }: Session): string | false {
  if (status === "CLOSED") return "It has closed";
  return !pane && (terminal ? "It runs in the Terminal tab" : "Not started in your tmux");
}
