import { createContext, useContext } from "react";
import type { ConversationHit, Hit, Project } from "../bindings";
import type { Target } from "../design/targets";
import type { ScreenName } from "./screens";

/** Where the owner is in the window. */
export interface Place {
  screen: ScreenName;
  /** The one project in view, or null for all of them. */
  project: string | null;
  /** The project that was last chosen, anywhere. With all in view, a screen that is about one shows this. */
  lastProject: string | null;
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

export interface Move extends Partial<Place> {
  /** The project of what it leads to. It comes into view only if another project would hide it. */
  within?: string;
}

export function moved(here: Place, { within, ...asked }: Move): Place {
  const change = within && here.project && within !== here.project ? { ...asked, project: within } : asked;
  const left = change.screen !== undefined || change.project !== undefined;
  // A copy, so that the same intent twice is followed twice.
  const intent = change.intent?.length ? [...change.intent] : null;
  const leftHit = change.screen !== undefined || change.session !== undefined;
  const lastProject = change.project ?? change.lastProject ?? here.lastProject;
  return {
    ...here,
    ...(leftHit && { found: undefined }),
    ...(left && { item: null }),
    ...change,
    lastProject,
    intent,
  };
}

/** A project can be forgotten from the command line, while it is the one in view. */
export function among(place: Place, projects: Project[]): Place {
  const isKnown = place.project === null || projects.some(({ id }) => id === place.project);
  return isKnown ? place : { ...place, project: null };
}

export interface Navigation {
  place: Place;
  go: (move: Move) => void;
  /** The projects in view. */
  projects: Project[];
}

export const NavigationContext = createContext<Navigation | null>(null);

export function useNavigation(): Navigation {
  const navigation = useContext(NavigationContext);
  if (!navigation) throw new Error("A screen was rendered outside the shell");
  return navigation;
}
