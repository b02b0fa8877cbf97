import { Search, Users } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { OverlapKind, Peer, PeerFilter } from "../../bindings";
import { Button } from "../../design/Button";
import { EmptyState } from "../../design/EmptyState";
import { Page } from "../../design/Page";
import { Unread } from "../../design/Unread";
import { Unanswered } from "../../entities/host/Unanswered";
import { useOverlaps, usePeers } from "../../estate/peers";
import { useOverview } from "../../estate/projects";
import { useSearch } from "../../estate/search";
import { useSession } from "../../estate/sessions";
import { useNavigation } from "../../navigation/place";
import { Chips } from "./Chips";
import { coverageInWords } from "./coverage";
import { PeerPanel } from "./PeerPanel";
import { PeerRows } from "./PeerRows";
import { SaidResults } from "./search/SaidResults";
import { SearchResults } from "./search/SearchResults";
import "./peers.css";

export function PeersScreen(): ReactElement {
  const { place, projects, go } = useNavigation();
  const [asked, setFilter] = useState<PeerFilter>({});
  const [chosen, choose] = useState(place.project && projects[0]?.id);
  const project = useOverview().data?.projects.find(({ id }) => id === chosen);
  // A project that has been forgotten has no chip to take its filter away by.
  const filter = { ...asked, repository_root: project?.root };
  // Its panel outlasts its row, which a filter can take away.
  const [clicked, setClicked] = useState<Peer>();
  const session = useSession(place.item);
  const { data, error, gaps: unanswered, isPending, showMore } = usePeers(filter, project?.id ?? null);
  const [scroller, setScroller] = useState<HTMLElement | null>(null);
  const overlaps = useOverlaps().data ?? [];
  const change = (part: PeerFilter): void => setFilter((before) => ({ ...before, ...part }));

  const text = filter.text ?? "";
  const onRecord = useSearch(text, null, project?.id ?? null).data?.hits;
  const hasOthers = text.trim() !== "" && onRecord?.some(({ kind }) => kind === "session");
  const isFiltered = Object.values(filter).some((value) => typeof value === "string" && value.trim());
  const peers = error ? [] : (data?.peers ?? []);
  const opened =
    [...peers, clicked].find((peer) => peer?.id === place.item) ??
    (session && { ...session, name: session.plain_title, unfinished_lanes: session.vitals.live_lanes });
  function open(peer: Peer): void {
    setClicked(peer);
    go({ item: peer.id });
  }
  const coverage = error ? undefined : data?.coverage;
  const [found, gaps] = coverage
    ? coverageInWords(coverage, peers.length, isFiltered)
    : [error || !isPending ? "No session was examined" : "Looking…"];
  function overlapOf(id: string): OverlapKind | undefined {
    const own = overlaps.filter(({ sessions }) => sessions.includes(id));
    return (own.find(({ kind }) => kind === "seen") ?? own[0])?.kind;
  }

  return (
    <Page title="Peers">
      <div className="peers">
        <search className="peers-search">
          <div className="peers-box">
            <Search aria-hidden />
            <input
              className="field"
              aria-label="Search"
              placeholder="Search sessions, conversations, the ledger, records, briefs and handoffs"
              autoComplete="off"
              // biome-ignore lint/a11y/noAutofocus: the owner comes to this screen to type in this box
              autoFocus
              value={text}
              onChange={(event) => change({ text: event.target.value })}
            />
          </div>
          <Chips filter={filter} onChange={change} project={project} onProject={choose} />
          <p className="peers-coverage" role="status">
            <strong>{found}</strong>
            {gaps && ` · ${gaps}`}
          </p>
          <Unanswered gaps={unanswered} />
        </search>
        <div className="peers-results" ref={setScroller}>
          {(isPending || error) && <Unread data={data} error={error} />}
          {peers.length > 0 && (
            <PeerRows
              peers={peers}
              scroller={scroller}
              overlapOf={overlapOf}
              opened={opened?.id}
              onOpen={open}
            />
          )}
          {showMore && !error && (
            <Button disabledBecause={isPending && "Loading"} onClick={showMore}>
              Show more sessions
            </Button>
          )}
          {coverage?.matched === 0 && isFiltered && (
            <p className="peers-none">
              {hasOthers
                ? "The sessions that match are older, or outside these filters. They are on record, below."
                : "No session’s name or published work matches. That does not prove that nobody is on it."}
            </p>
          )}
          {coverage?.matched === 0 && !isFiltered && (
            <EmptyState icon={Users} title="No recent sessions">
              <p>
                Start one, and it appears here with whatever it publishes about its work. The box above also
                searches all that earlier ones left.
              </p>
              <Button onClick={() => go({ screen: "Sessions" })}>Go to Sessions</Button>
            </EmptyState>
          )}
          <SearchResults text={text} project={project?.id} listed={peers.map(({ id }) => id)} />
          <SaidResults text={text} project={project?.id} />
        </div>
      </div>
      {opened && <PeerPanel key={opened.id} peer={opened} onClose={() => go({ item: null })} />}
    </Page>
  );
}
