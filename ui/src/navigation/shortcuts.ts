import { KEYS, type Shortcut } from "../design/keys";
import type { Place } from "./place";
import { SCREEN_NAMES } from "./screens";

interface Move extends Shortcut {
  place: Partial<Place>;
}

export const NEW_SESSION: Move = {
  ...KEYS.anywhere.newSession,
  place: { screen: "Sessions", intent: ["new session"] },
};
export const SHEET: Move = { ...KEYS.anywhere.sheet, place: { dialog: "shortcuts" } };

export const TO_SCREENS: Move[] = SCREEN_NAMES.map((screen, index) => ({
  chords: [`Ctrl+${index + 1}`],
  does: screen,
  place: { screen },
}));

/** The shortcuts that lead somewhere. */
export const MOVES: Move[] = [
  { ...KEYS.anywhere.palette, place: { dialog: "palette" } },
  { ...KEYS.anywhere.settings, place: { screen: "Settings" } },
  NEW_SESSION,
  SHEET,
  ...TO_SCREENS,
];
