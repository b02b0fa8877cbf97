import { Code, FolderOpen, type LucideIcon, SquareTerminal } from "lucide-react";
import type { CheckoutOf, Opener, Session } from "../../bindings";
import { hostOf, whyOnlyHere } from "../../estate/hosts";

export const OPENERS: { opener: Opener; label: string; icon: LucideIcon }[] = [
  { opener: "editor", label: "Open in editor", icon: Code },
  { opener: "terminal", label: "Open in terminal", icon: SquareTerminal },
  { opener: "files", label: "Open in file manager", icon: FolderOpen },
];

export const JUMP = "Jump to its tmux pane";

export function whyNoOpener(checkout: CheckoutOf): string | false {
  return whyOnlyHere("project" in checkout ? checkout.project : checkout.id);
}

export function whyNoPane({ id, status, pane, terminal }: Session): string | false {
  if (hostOf(id)) return whyOnlyHere(id);
  if (status === "CLOSED") return "It has closed";
  return !pane && (terminal ? "It runs in the Terminal tab" : "Not started in your tmux");
}
