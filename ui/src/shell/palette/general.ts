import {
  CircleAlert,
  DatabaseBackup,
  History,
  Keyboard,
  LayoutGrid,
  List,
  Moon,
  Pencil,
  Play,
  Plug,
  Plus,
  Power,
  Scan,
  Settings,
  Stethoscope,
  Workflow,
  Wrench,
} from "lucide-react";
import type { HarnessFacts } from "../../bindings";
import { KEYS } from "../../design/keys";
import { drawn, type Target } from "../../design/targets";
import { quit } from "../../estate/desktop";
import type { Place } from "../../navigation/place";
import { SCREEN_ICONS, SCREEN_NAMES } from "../../navigation/screens";
import { NEW_SESSION, SHEET, TO_SCREENS } from "../../navigation/shortcuts";
import { NEW_TASK } from "../../navigation/tasks";
import { LEDGER_VIEWS } from "../../screens/ledger/LedgerScreen";
import { settingsViews } from "../../screens/settings/SettingsScreen";
import type { Entry } from "./entry";

const graph = (...intent: Target[]): Partial<Place> => ({
  screen: "Sessions",
  sessionsView: "graph",
  intent,
});
const ledger = (item: string, ...intent: Target[]): Partial<Place> => ({ screen: "Ledger", item, intent });
export const settings = (item: string, ...intent: Target[]): Partial<Place> => ({
  screen: "Settings",
  item,
  intent,
});

/** The sections of Settings that their view is not named for. */
const SECTIONS = {
  "Editor and terminal": "desktop",
  "Standing grants": "projects",
  Capabilities: "harnesses",
  "Suggested checks": "policy",
  "Keys and defaults": "policy",
  "Tray and login": "desktop",
  Notifications: "desktop",
  "Restore points": "storage",
  Backups: "storage",
  Activity: "storage",
  "Project data": "storage",
};

const DESKTOP_SWITCHES = ["Close to the tray", "Start at login", "Play a sound"];

export const SCREEN_ENTRIES: Entry[] = SCREEN_NAMES.map((screen, index) => ({
  label: screen,
  icon: SCREEN_ICONS[screen],
  chord: TO_SCREENS[index]?.chords[0],
  place: { screen },
}));

export function windowEntries(hasFaults: boolean): Entry[] {
  const faults: Entry = {
    label: "Dismiss the faults",
    icon: CircleAlert,
    place: { intent: ["dismiss faults"] },
  };
  return [
    { label: "New session…", icon: Plus, chord: NEW_SESSION.chords[0], place: NEW_SESSION.place },
    { label: "New task…", icon: Plus, place: NEW_TASK },
    { label: "Show sessions as a graph", icon: Workflow, place: graph() },
    { label: "Show sessions as a list", icon: List, place: { screen: "Sessions", sessionsView: "list" } },
    {
      label: "Show or hide older sessions",
      icon: History,
      place: { screen: "Sessions", intent: ["older sessions"] },
    },
    { label: "Tidy up the graph", icon: LayoutGrid, place: graph("tidy") },
    { label: "Fit the graph in view", icon: Scan, place: graph("fit") },
    {
      label: "While you were away",
      icon: Moon,
      disabledBecause: !drawn("away") && "You have missed nothing",
      place: { intent: ["away"] },
    },
    ...(hasFaults ? [faults] : []),
    { label: "Keyboard shortcuts", icon: Keyboard, chord: SHEET.chords[0], place: SHEET.place },
    { label: "Quit", icon: Power, chord: KEYS.anywhere.quit.chords[0], run: quit },
  ];
}

export const LEDGER_ENTRIES: Entry[] = [
  { label: "Add a ledger entry", icon: Plus, place: ledger("Timeline", "new entry") },
  { label: "Add a record", icon: Plus, place: ledger("Records", "new record") },
  { label: "Edit the goal", icon: Pencil, place: ledger("Goal", "editor") },
  ...LEDGER_VIEWS.map(({ value, label, icon }) => ({
    label: `Ledger: ${label}`,
    icon,
    place: ledger(value),
  })),
];

export function settingsEntries(
  { screen, item }: Place,
  harnesses: HarnessFacts[],
  isDemo: boolean,
): Entry[] {
  // Doctor runs by itself as it comes into view.
  const again: Target[] = screen === "Settings" && item === "doctor" ? ["doctor"] : [];
  return [
    { label: "Edit the policy", icon: Pencil, place: settings("policy", "editor") },
    { label: "Run doctor", icon: Stethoscope, place: settings("doctor", ...again) },
    { label: "Run eval", icon: Play, place: settings("doctor", "trial Eval") },
    { label: "Run drill", icon: Play, place: settings("doctor", "trial Drill") },
    { label: "Repair the installation…", icon: Wrench, place: settings("doctor", "repair") },
    { label: "Back up now", icon: DatabaseBackup, place: settings("storage", "back up") },
    ...harnesses.map(({ name, connection: { state } }) => {
      const label = `${state === "absent" || state === "broken" ? "Connect" : "Disconnect"} ${name}…`;
      return { label, icon: Plug, place: settings("harnesses", `connection ${label}`) };
    }),
    ...settingsViews(isDemo).map(({ value, label, icon = Settings }) => ({
      label: `Settings: ${label}`,
      icon,
      place: settings(value),
    })),
    ...Object.entries(SECTIONS).map(([title, view]) => ({
      label: `Settings: ${title}`,
      icon: Settings,
      place: settings(view, `section ${title}`),
    })),
    ...DESKTOP_SWITCHES.map((label) => ({
      label: `Settings: ${label}`,
      icon: Settings,
      place: settings("desktop", `switch ${label}`),
    })),
  ];
}
