import type { ComponentType } from "react";
import type { ScreenName } from "../navigation/screens";
import { StalledCount } from "../screens/handoffs/StalledCount";
import { InboxCount } from "../screens/inbox/InboxCount";
import { SessionsScreen } from "../screens/sessions/SessionsScreen";
import { TaskCount } from "../screens/tasks/TaskCount";
import { later } from "./later";

interface Screen {
  View: ComponentType;
  /** Drawn beside the name in the sidebar. */
  Count?: ComponentType;
}

export const SCREENS: Record<ScreenName, Screen> = {
  Sessions: { View: SessionsScreen },
  Inbox: { View: later((rest) => rest.InboxScreen), Count: InboxCount },
  Tasks: { View: later((rest) => rest.TasksScreen), Count: TaskCount },
  Handoffs: { View: later((rest) => rest.HandoffsScreen), Count: StalledCount },
  Peers: { View: later((rest) => rest.PeersScreen) },
  Ledger: { View: later((rest) => rest.LedgerScreen) },
  Settings: { View: later((rest) => rest.SettingsScreen) },
};
