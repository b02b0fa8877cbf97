// All that is not in view when the window opens. `later` loads it.
export { CommandsDialog } from "../screens/connect/CommandsDialog";
export { ConnectDialog } from "../screens/connect/ConnectDialog";
export { FirstRun } from "../screens/connect/FirstRun";
export { HostForm } from "../screens/connect/HostForm";
export { HostSetUp } from "../screens/connect/HostSetUp";
export { HandoffsScreen } from "../screens/handoffs/HandoffsScreen";
export { InboxScreen } from "../screens/inbox/InboxScreen";
export { LedgerScreen } from "../screens/ledger/LedgerScreen";
export { PeersScreen } from "../screens/peers/PeersScreen";
export { HitDialog } from "../screens/peers/search/HitDialog";
export { Doctor } from "../screens/settings/Doctor";
export { SettingsScreen } from "../screens/settings/SettingsScreen";
export { TasksScreen } from "../screens/tasks/TasksScreen";
export { WelcomeBack } from "./away/WelcomeBack";
export { FollowIntent } from "./FollowIntent";
export { Palette } from "./palette/Palette";
export { ShortcutSheet } from "./ShortcutSheet";
