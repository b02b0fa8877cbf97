import { History, List, Workflow } from "lucide-react";
import { type ReactElement, useMemo, useState } from "react";
import { Button } from "../../design/Button";
import { loadLater } from "../../design/loadLater";
import { Page } from "../../design/Page";
import { type Segment, Segmented } from "../../design/Segmented";
import { useByClock } from "../../design/text/useByClock";
import { Unread } from "../../design/Unread";
import { useLaunches } from "../../estate/launches";
import { useSessions } from "../../estate/sessions";
import { useNavigation } from "../../navigation/place";
import { NoSessions, OnlyHistory } from "./FirstSteps";
import { unfolded } from "./fold";
import { SessionGraph } from "./graph/SessionGraph";
import { OpenLane } from "./lanes/opening";
import { LaunchTray } from "./launch/LaunchTray";
import { NewSession } from "./launch/NewSession";
import { useWatchedLaunch } from "./launch/useWatchedLaunch";
import { Summary } from "./Summary";
import "./sessions.css";

const { later, useRestSoon } = loadLater(() => import("./rest"));
const Inspector = later((rest) => rest.Inspector);
const LaneDialog = later((rest) => rest.LaneDialog);
const LaunchPanel = later((rest) => rest.LaunchPanel);
const OlderSession = later((rest) => rest.OlderSession);
const SessionList = later((rest) => rest.SessionList);

const VIEWS: Segment<"graph" | "list">[] = [
  { value: "graph", label: "Graph", icon: Workflow },
  { value: "list", label: "List", icon: List },
];

export function SessionsScreen(): ReactElement {
  const { place, go, projects } = useNavigation();
  const { data, error } = useSessions();
  const [showOld, setShowOld] = useState(false);
  const [lane, setLane] = useState<string | null>(null);
  useRestSoon();

  // In the order they began, by project: the one order that no later event can change.
  const sessions = useMemo(
    () =>
      projects.flatMap(({ id }) =>
        (data ?? [])
          .filter(({ project }) => project === id)
          .sort((a, b) => Date.parse(a.started_at) - Date.parse(b.started_at)),
      ),
    [data, projects],
  );
  const recentIds = useByClock((now) =>
    unfolded(sessions, place.session, now)
      .map(({ id }) => id)
      .join(),
  );
  const recent = useMemo(() => {
    const ids = new Set(recentIds.split(","));
    return sessions.filter(({ id }) => ids.has(id));
  }, [sessions, recentIds]);
  const launching = useLaunches();
  const launches = (launching.data ?? []).filter(({ project }) => projects.some(({ id }) => id === project));
  const [launch, watch] = useWatchedLaunch(launches, sessions);
  if (!data || error || launching.error) {
    return (
      <Page title="Sessions">
        <Unread error={error ?? launching.error} />
      </Page>
    );
  }

  const shown = showOld ? sessions : recent;
  const old = sessions.length - recent.length;
  const selected = sessions.find(({ id }) => id === place.session);
  const older =
    !launch && !data.some(({ id }) => id === place.session) && place.found !== undefined && place.session;
  const View = place.sessionsView === "graph" ? SessionGraph : SessionList;
  const overview = sessions.length > 0 && (
    <>
      <Summary sessions={sessions} />
      {old > 0 && (
        <Button
          variant="quiet"
          icon={History}
          data-press="older sessions"
          aria-pressed={showOld}
          onClick={() => setShowOld(!showOld)}
        >
          Show {old} older
        </Button>
      )}
      <Segmented
        label="View"
        segments={VIEWS}
        value={place.sessionsView}
        onChange={(sessionsView) => go({ sessionsView })}
      />
    </>
  );
  const bar = (
    <>
      {overview || <span className="spacer" />}
      <NewSession onLaunched={watch} />
    </>
  );
  const isAllHistory = recent.length > 0 && recent.every(({ is_history }) => is_history);
  return (
    <>
      <Page title="Sessions" bar={bar}>
        <OpenLane value={setLane}>
          {shown.length > 0 ? (
            <View key={`${showOld} ${isAllHistory}`} sessions={shown} />
          ) : launch ? (
            <span className="spacer" />
          ) : (
            <NoSessions />
          )}
          {launches.length > 0 && <LaunchTray launches={launches} open={launch?.id} onOpen={watch} />}
          {selected && <Inspector session={selected} sessions={sessions} onResumed={watch} />}
          {older && <OlderSession id={older} onResumed={watch} />}
          {launch && !selected && <LaunchPanel launch={launch} onClose={() => watch(null)} />}
        </OpenLane>
        {lane && <LaneDialog id={lane} onClose={() => setLane(null)} />}
      </Page>
      {isAllHistory && !launch && <OnlyHistory project={projects[0]} />}
    </>
  );
}
