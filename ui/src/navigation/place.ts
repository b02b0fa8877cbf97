import { createContext, useContext } from "react";
import type { ConversationHit, Hit, Project } from "../bindings";
import type { Target } from "../design/targets";
import type { ScreenName } from "./screens";

/** Where the owner is in the window. */
export interface Place {
  screen: ScreenName;
  /** The one project in view, or null for all of them. */
  project: string | null;
  sessionsView: "graph" | "list";
  /** The session open in the inspector. */
  session: string | null;
  /** Where a search opened its conversation, or null once the owner has gone on to its end. */
  found?: ConversationHit | null;
  /** What is open on this screen, such as a handoff or a view. It is dropped on going to another screen or project. */
  item: string | null;
  /** A dialog by its name, or what a search found. */
  dialog: "palette" | "shortcuts" | "connect" | Hit | null;
  /** What to press or show here, in order. It is dropped at the next move. */
  intent: Target[] | null;
}

export function moved(here: Place, change: Partial<Place>): Place {
  const left = change.screen !== undefined || change.project !== undefined;
  // A copy, so that the same intent twice is followed twice.
  const intent = change.intent?.length ? [...change.intent] : null;
  const leftHit = change.screen !== undefined || change.session !== undefined;
  return { ...here, ...(leftHit && { found: undefined }), ...(left && { item: null }), ...change, intent };
}

export interface Navigation {
  place: Place;
  go: (change: Partial<Place>) => void;
  /** The projects in view. */
  projects: Project[];
}

export const NavigationContext = createContext<Navigation | null>(null);

export function useNavigation(): Navigation {
  const navigation = useContext(NavigationContext);
  if (!navigation) throw new Error("A screen was rendered outside the shell");
  return navigation;
}
