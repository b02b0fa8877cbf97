import { ArrowRight, ChartColumn } from "lucide-react";
import { Fragment, type ReactElement, type ReactNode } from "react";
import type { AwaySummary } from "../../bindings";
import type { Look } from "../../design/look";
import { Mark } from "../../design/Mark";
import { plural } from "../../design/text/plural";
import { dayAndTime } from "../../design/text/time";
import { shortCount } from "../../design/text/tokens";
import { Verbatim } from "../../design/Verbatim";
import { HostBadge } from "../../entities/host/HostBadge";
import { type Move, useNavigation } from "../../navigation/place";
import { estimate } from "../../screens/ledger/spend/figures";
import { OUTCOMES, placeFor } from "./outcomes";

const SPENT: Look = { label: "Spent", icon: ChartColumn, tone: "neutral" };

export function AwayLines({ summary: { groups, spent } }: { summary: AwaySummary }): ReactElement {
  const now = Date.now();
  return (
    <ul className="away-lines">
      {groups.map(({ outcome, lines, has_more }) => (
        <Fragment key={outcome}>
          {lines.map(({ subject, text, at, times }) => (
            <Line
              key={`${subject.project} ${subject.id} ${text}`}
              look={OUTCOMES[outcome]}
              title={subject.title}
              project={subject.project}
              text={times > 1 ? `${text} (${times} times)` : text}
              place={placeFor(outcome, subject)}
            >
              <time dateTime={at}>{dayAndTime(at, now)}</time>
            </Line>
          ))}
          {has_more && <li className="away-note">Older ones are left out.</li>}
        </Fragment>
      ))}
      {spent.projects.map(({ project, name, tokens, ...cost }) => (
        <Line
          key={project}
          look={SPENT}
          title={name}
          project={project}
          text={`${shortCount(tokens)} tokens · ${estimate(cost)}`}
          place={{ screen: "Ledger", within: project, lastProject: project, item: "Spend" }}
        >
          since {dayAndTime(spent.counted_from, now)}
        </Line>
      ))}
      {spent.unknown_sessions > 0 && (
        <li className="away-note">The spend of {plural(spent.unknown_sessions, "session")} is not known.</li>
      )}
    </ul>
  );
}

interface LineProps {
  look: Look;
  title: string;
  project: string;
  text: string;
  place: Move;
  /** When. */
  children: ReactNode;
}

function Line({ look, title, project, text, place, children }: LineProps): ReactElement {
  const { go } = useNavigation();
  return (
    <li>
      <button type="button" title={text} onClick={() => go(place)}>
        <Mark look={look} />
        <strong className="truncate">
          <Verbatim text={title} />
        </strong>
        <span className="truncate">
          <HostBadge of={project} /> <Verbatim text={text} />
        </span>
        <span className="faint">{children}</span>
        <ArrowRight aria-hidden />
      </button>
    </li>
  );
}
