import { ChartColumn, CircleHelp } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { SpendReport } from "../../../bindings";
import { EmptyState } from "../../../design/EmptyState";
import { Notice } from "../../../design/Notice";
import { Column, Section } from "../../../design/Section";
import { Segmented } from "../../../design/Segmented";
import { plural } from "../../../design/text/plural";
import { shortCount } from "../../../design/text/tokens";
import { Unread } from "../../../design/Unread";
import { Verbatim } from "../../../design/Verbatim";
import { ownId, useHosts } from "../../../estate/hosts";
import { useSpend } from "../../../estate/ledger";
import { DayChart } from "./DayChart";
import { EveryHost } from "./EveryHost";
import { estimate, inFull, PARTS } from "./figures";
import { Ranking } from "./Ranking";
import "./spend.css";

const NAMED = 8;
const PERIODS = ["1", "7", "30", "90"].map((value) => ({
  value,
  label: value === "1" ? "Today" : `${value} days`,
}));

export function Spend({ project }: { project: string }): ReactElement {
  const [days, setDays] = useState(7);
  const { data, error } = useSpend(project, days);
  const hasHosts = useHosts().length > 0;
  const isSeen = data !== undefined && data.days.length > 0;
  return (
    <Column>
      <Section
        title="What was spent"
        about="Tokens are read from transcripts. Money is an estimate from prices, and not a bill."
        actions={
          <Segmented
            label="Period"
            segments={PERIODS}
            value={String(days)}
            onChange={(value) => setDays(Number(value))}
          />
        }
      >
        <Unread data={data} error={error} />
        {isSeen && (
          <div className="panel">
            <Totals report={data} />
            {days > 1 && <DayChart rows={data.days} days={days} />}
          </div>
        )}
        {data && <Unknowns report={data} />}
      </Section>
      {hasHosts && <EveryHost days={days} />}
      {isSeen && (
        <>
          <Ranking by="model" rows={data.models} />
          <Ranking
            by="session"
            about="Each with its lanes."
            rows={data.sessions}
            partial={data.unknown.map(({ session }) => ownId(session))}
          />
          <Ranking by="lane" rows={data.lanes} />
        </>
      )}
      {data && !isSeen && (
        <EmptyState
          icon={ChartColumn}
          title={`No spend seen in this period${hasHosts ? ", in this project" : ""}`}
        >
          <p>It shows here once a session’s model has replied. Start a session, or choose a longer period.</p>
        </EmptyState>
      )}
    </Column>
  );
}

function Totals({ report: { total, unknown } }: { report: SpendReport }): ReactElement {
  const dollars = unknown.length ? null : total.dollars;
  return (
    <dl className="spend-totals" title={inFull(total)}>
      <div className="spend-headline">
        <dt>{unknown.length ? "Tokens, at least" : "Tokens"}</dt>
        <dd>{shortCount(total.total)}</dd>
      </div>
      <div className="spend-headline spacer">
        <dt>Estimated cost</dt>
        <dd className={dollars === null && !total.dollars_at_least ? "faint" : undefined}>
          {estimate({ ...total, dollars })}
        </dd>
      </div>
      {PARTS.map(([part, name]) => (
        <div key={part}>
          <dt>
            <span data-part={part} />
            {name}
          </dt>
          <dd>{shortCount(total.tokens[part])}</dd>
        </div>
      ))}
    </dl>
  );
}

function Unknowns({ report: { unknown, models } }: { report: SpendReport }): ReactElement {
  const unpriced = models.filter(({ dollars }) => dollars === null).map(({ label }) => label);
  return (
    <>
      {unknown.length > 0 && (
        <Notice tone="neutral" icon={CircleHelp}>
          <strong>Not known in full for {plural(unknown.length, "session")}:</strong>{" "}
          <Verbatim
            text={unknown
              .slice(0, NAMED)
              .map(({ title }) => title)
              .join(", ")}
          />
          {unknown.length > NAMED && " and others"}. More may have been spent than could be read from the
          transcripts.
        </Notice>
      )}
      {unpriced.length > 0 && (
        <Notice tone="neutral" icon={CircleHelp}>
          <strong>
            No full price for <Verbatim text={unpriced.join(", ")} />.
          </strong>{" "}
          Add one under <code>[prices]</code> in the policy, in Settings.
        </Notice>
      )}
    </>
  );
}
