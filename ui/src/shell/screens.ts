import {
  ArrowRightLeft,
  Inbox,
  ListChecks,
  type LucideIcon,
  ScrollText,
  Settings,
  Users,
  Workflow,
} from "lucide-react";
import type { ComponentType } from "react";
import { StalledCount } from "../screens/handoffs/StalledCount";
import { InboxCount } from "../screens/inbox/InboxCount";
import { SessionsScreen } from "../screens/sessions/SessionsScreen";
import { TaskCount } from "../screens/tasks/TaskCount";
import { later } from "./later";

export type ScreenName = "Sessions" | "Inbox" | "Tasks" | "Handoffs" | "Peers" | "Ledger" | "Settings";

interface Screen {
  icon: LucideIcon;
  View: ComponentType;
  /** Drawn beside the name in the sidebar. */
  Count?: ComponentType;
}

/** Every screen, in the sidebar's order. A line here also gives it its palette entry and its Ctrl+digit shortcut. */
export const SCREENS: Record<ScreenName, Screen> = {
  Sessions: { icon: Workflow, View: SessionsScreen },
  Inbox: { icon: Inbox, View: later((rest) => rest.InboxScreen), Count: InboxCount },
  Tasks: { icon: ListChecks, View: later((rest) => rest.TasksScreen), Count: TaskCount },
  Handoffs: { icon: ArrowRightLeft, View: later((rest) => rest.HandoffsScreen), Count: StalledCount },
  Peers: { icon: Users, View: later((rest) => rest.PeersScreen) },
  Ledger: { icon: ScrollText, View: later((rest) => rest.LedgerScreen) },
  Settings: { icon: Settings, View: later((rest) => rest.SettingsScreen) },
};

export const SCREEN_NAMES = Object.keys(SCREENS) as ScreenName[];
