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
import { HandoffsScreen } from "../screens/handoffs/HandoffsScreen";
import { StalledCount } from "../screens/handoffs/StalledCount";
import { InboxCount } from "../screens/inbox/InboxCount";
import { InboxScreen } from "../screens/inbox/InboxScreen";
import { LedgerScreen } from "../screens/ledger/LedgerScreen";
import { PeersScreen } from "../screens/peers/PeersScreen";
import { SessionsScreen } from "../screens/sessions/SessionsScreen";
import { SettingsScreen } from "../screens/settings/SettingsScreen";
import { TaskCount } from "../screens/tasks/TaskCount";
import { TasksScreen } from "../screens/tasks/TasksScreen";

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
  Inbox: { icon: Inbox, View: InboxScreen, Count: InboxCount },
  Tasks: { icon: ListChecks, View: TasksScreen, Count: TaskCount },
  Handoffs: { icon: ArrowRightLeft, View: HandoffsScreen, Count: StalledCount },
  Peers: { icon: Users, View: PeersScreen },
  Ledger: { icon: ScrollText, View: LedgerScreen },
  Settings: { icon: Settings, View: SettingsScreen },
};

export const SCREEN_NAMES = Object.keys(SCREENS) as ScreenName[];
