import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactElement, useEffect, useEffectEvent, useMemo, useRef } from "react";
import { Badge } from "../../design/Badge";
import { plural } from "../../design/text/plural";
import { Verbatim } from "../../design/Verbatim";
import { HostBadge } from "../../entities/host/HostBadge";
import { ProjectName } from "../../entities/project/ProjectName";
import { Action } from "../../entities/session/Action";
import { LastSaid } from "../../entities/session/LastSaid";
import { LinesChanged } from "../../entities/session/LinesChanged";
import { isUnread } from "../../entities/session/status";
import { inTrouble, nearLimit, pastLimit } from "../../entities/session/vitals";
import { harnessName } from "../../estate/harnesses";
import type { TitledSession } from "../../estate/sessions";
import { useNavigation } from "../../navigation/place";
import { Branch } from "./Branch";
import { Marks } from "./Marks";
import { HandOffElsewhere } from "./quota/HandOffElsewhere";
import { Role } from "./Role";
import { Spent } from "./Spent";
import { StatusMark } from "./StatusMark";
import "./SessionList.css";

const ROW_HEIGHT = 48;
const HEADER_HEIGHT = 32;

export function SessionList({ sessions: all }: { sessions: TitledSession[] }): ReactElement {
  const sessions = useMemo(
    () => all.toSorted((a, b) => Number(a.status === "CLOSED") - Number(b.status === "CLOSED")),
    [all],
  );
  const { place, go, projects } = useNavigation();
  const scroller = useRef<HTMLDivElement>(null);
  const virtual = useVirtualizer({
    count: sessions.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    paddingStart: HEADER_HEIGHT,
    scrollPaddingStart: HEADER_HEIGHT,
    overscan: 12,
  });
  const reveal = useEffectEvent((session: string) =>
    virtual.scrollToIndex(sessions.findIndex(({ id }) => id === session)),
  );
  useEffect(() => {
    if (place.session) reveal(place.session);
  }, [place.session]);

  const rows = virtual.getVirtualItems();
  const above = (rows[0]?.index ?? 0) * ROW_HEIGHT;
  const below = sessions.length * ROW_HEIGHT - above - rows.length * ROW_HEIGHT;
  return (
    <div className="session-list" ref={scroller}>
      <table aria-label="Sessions" aria-rowcount={sessions.length + 1} style={{ marginBottom: below }}>
        <thead>
          <tr style={{ height: HEADER_HEIGHT }}>
            <th>Session</th>
            <th className="column-status">Status</th>
            <th className="column-project">Project</th>
            <th className="column-harness">Harness</th>
          </tr>
        </thead>
        <tbody>
          {above > 0 && <tr style={{ height: above }} />}
          {rows.map(({ index }) => {
            const session = sessions[index];
            if (!session) return null;
            const { id, status, title, plain_title, harness, vitals } = session;
            const project = projects.find((each) => each.id === session.project);
            return (
              // The title's button takes the keyboard, and its click arrives here.
              <tr
                key={id}
                data-session-id={id}
                data-status={status}
                data-unread={isUnread(session)}
                data-trouble={inTrouble(session)}
                aria-rowindex={index + 2}
                aria-current={id === place.session}
                style={{ height: ROW_HEIGHT }}
                onClick={() => go({ session: id })}
              >
                <td>
                  <div>
                    <button
                      type="button"
                      className="truncate"
                      title={title === plain_title ? title : `${title}\n${plain_title}`}
                    >
                      <Verbatim text={title} />
                    </button>
                    <HostBadge of={id} />
                    <Role session={session} />
                    <LinesChanged session={id} />
                  </div>
                  <div>
                    <LastSaid session={session} />
                  </div>
                </td>
                <td>
                  <div className="session-list-marks">
                    <StatusMark session={session} />
                    <Marks session={session} />
                  </div>
                  <div>
                    <Action session={session} />
                    {session.quota?.stop && <HandOffElsewhere session={session} isSmall />}
                    {vitals.live_lanes > 0 && <Badge>{plural(vitals.live_lanes, "lane")}</Badge>}
                    {(nearLimit(session) || pastLimit(session)) && <Spent vitals={vitals} />}
                  </div>
                </td>
                <td className="column-project">
                  <div>
                    <span className="truncate">
                      {project && <ProjectName project={project} hasHost={false} />}
                    </span>
                  </div>
                  <Branch session={session} />
                </td>
                <td className="column-harness truncate faint">{harnessName(harness)}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}
