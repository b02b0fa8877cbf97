import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactElement, useEffect, useEffectEvent, useRef } from "react";
import type { Session } from "../../bindings";
import { Badge } from "../../design/Badge";
import { plural } from "../../design/text/plural";
import { Verbatim } from "../../design/Verbatim";
import { Action } from "../../entities/session/Action";
import { GateMark } from "../../entities/session/GateMark";
import { HealthMark } from "../../entities/session/HealthMark";
import { inTrouble } from "../../entities/session/vitals";
import { harnessName } from "../../estate/harnesses";
import { useNavigation } from "../../navigation/place";
import { Badges } from "./Badges";
import { Branch } from "./Branch";
import { ContextBar } from "./ContextBar";
import { HandOffElsewhere } from "./quota/HandOffElsewhere";
import { Spent } from "./Spent";
import { StatusMark } from "./StatusMark";
import { WriteBadge } from "./WriteBadge";
import "./SessionList.css";

const ROW_HEIGHT = 36;

export function SessionList({ sessions }: { sessions: Session[] }): ReactElement {
  const { place, go, projects } = useNavigation();
  const scroller = useRef<HTMLDivElement>(null);
  const virtual = useVirtualizer({
    count: sessions.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    // The header is one row tall.
    paddingStart: ROW_HEIGHT,
    scrollPaddingStart: ROW_HEIGHT,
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
          <tr style={{ height: ROW_HEIGHT }}>
            <th className="column-title">Session</th>
            <th className="column-status">Status</th>
            <th>Doing</th>
            <th className="column-context">Context</th>
            <th className="column-health">Health</th>
            <th className="column-spent">Tokens</th>
            <th className="column-branch">Branch</th>
            <th className="column-minor">Project</th>
            <th className="column-harness">Harness</th>
          </tr>
        </thead>
        <tbody>
          {above > 0 && <tr style={{ height: above }} />}
          {rows.map(({ index }) => {
            const session = sessions[index];
            if (!session) return null;
            const { id, status, title, project, harness } = session;
            return (
              // The title's button takes the keyboard, and its click arrives here.
              <tr
                key={id}
                data-session-id={id}
                data-status={status}
                data-trouble={inTrouble(session)}
                aria-rowindex={index + 2}
                aria-current={id === place.session}
                style={{ height: ROW_HEIGHT }}
                onClick={() => go({ session: id })}
              >
                <td>
                  <div>
                    <button type="button" className="truncate" title={title}>
                      <Verbatim text={title} />
                    </button>
                    <Badges session={session} />
                    <WriteBadge session={session} />
                  </div>
                </td>
                <td>
                  <StatusMark session={session} />
                </td>
                <td>
                  <div>
                    <GateMark gate={session.gate} />
                    <Action session={session} />
                    {session.quota?.stop && <HandOffElsewhere session={session} isSmall />}
                    {session.vitals.live_lanes > 0 && (
                      <Badge>{plural(session.vitals.live_lanes, "lane")}</Badge>
                    )}
                  </div>
                </td>
                <td>
                  <ContextBar session={session} />
                </td>
                <td className="column-health">
                  {session.status !== "CLOSED" && <HealthMark session={session} />}
                </td>
                <td className="column-spent">
                  <Spent vitals={session.vitals} />
                </td>
                <td className="column-branch">
                  <Branch session={session} />
                </td>
                <td className="column-minor truncate faint">
                  {projects.find((each) => each.id === project)?.name}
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
