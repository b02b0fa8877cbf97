import type { ComponentType } from "react";
import type { ScreenName } from "../navigation/screens";
import { InboxCount } from "../screens/inbox/InboxCount";
import { SessionsScreen } from "../screens/sessions/SessionsScreen";
import { later } from "./later";

interface Screen {
  View: ComponentType;
  /** Drawn beside the name in the sidebar. */
  Count?: ComponentType;
}

export const SCREENS: Record<ScreenName, Screen> = {
  Sessions: { View: SessionsScreen },
  Inbox: { View: later((rest) => rest.InboxScreen), Count: InboxCount },
  Tasks: { View: later((rest) => rest.TasksScreen) },
  Handoffs: { View: later((rest) => rest.HandoffsScreen) },
  Peers: { View: later((rest) => rest.PeersScreen) },
  Ledger: { View: later((rest) => rest.LedgerScreen) },
  Settings: { View: later((rest) => rest.SettingsScreen) },
};
