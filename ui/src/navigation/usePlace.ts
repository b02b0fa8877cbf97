import { useQueryClient } from "@tanstack/react-query";
import { useCallback, useMemo, useState } from "react";
import type { Project } from "../bindings";
import { OVERVIEW } from "../estate/projects";
import { SESSIONS } from "../estate/sessions";
import { among, type Move, moved, type Navigation, type Place } from "./place";

const START: Place = {
  screen: "Sessions",
  project: null,
  lastProject: null,
  sessionsView: "graph",
  session: null,
  item: null,
  dialog: null,
  intent: null,
};

/** Holds the window's place. A move to a session brings its project into view if need be, and otherwise keeps the choice. */
export function usePlace(all: Project[]): Navigation {
  const client = useQueryClient();
  const [asked, setAsked] = useState(START);
  const go = useCallback(
    (move: Move) => {
      const session = client.getQueryData(SESSIONS.queryKey)?.find(({ id }) => id === move.session);
      const known = client.getQueryData(OVERVIEW.queryKey)?.projects ?? [];
      const whole = session ? { within: session.project, ...move } : move;
      setAsked((here) => moved(whole.within ? among(here, known) : here, whole));
    },
    [client],
  );
  const place = useMemo(() => among(asked, all), [asked, all]);
  const projects = useMemo(
    () => all.filter(({ id }) => place.project === null || id === place.project),
    [all, place.project],
  );
  return useMemo(() => ({ place, go, projects }), [place, go, projects]);
}
