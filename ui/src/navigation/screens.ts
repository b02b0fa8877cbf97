import { ArrowRightLeft, Inbox, ListChecks, ScrollText, Settings, Users, Workflow } from "lucide-react";

/** Every screen, in the sidebar's order. A line here also gives it its palette entry and its Ctrl+digit shortcut. */
export const SCREEN_ICONS = {
  Sessions: Workflow,
  Inbox,
  Tasks: ListChecks,
  Handoffs: ArrowRightLeft,
  Peers: Users,
  Ledger: ScrollText,
  Settings,
};

export type ScreenName = keyof typeof SCREEN_ICONS;

export const SCREEN_NAMES = Object.keys(SCREEN_ICONS) as ScreenName[];
