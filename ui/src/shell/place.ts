import { createContext, useContext } from "react";
import type { Hit, Project } from "../bindings";
import type { ScreenName } from "./screens";

/** Where the owner is in the window. */
export interface Place {
  screen: ScreenName;
  /** The one project in view, or null for all of them. */
  project: string | null;
  sessionsView: "graph" | "list";
  /** The session open in the inspector. */
  session: string | null;
  /** The id of what is open on this screen, such as a handoff. It is dropped when another screen or project is chosen. */
  item: string | null;
  /** A dialog by its name, or what a search found. */
  dialog: "palette" | "connect" | Hit | null;
}

export function moved(here: Place, change: Partial<Place>): Place {
  const left = change.screen !== undefined || change.project !== undefined;
  return { ...here, ...(left && { item: null }), ...change };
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
