import { SquareLibrary } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Record as ProjectRecord, RecordState } from "../../../bindings";
import { Button } from "../../../design/Button";
import { EmptyState } from "../../../design/EmptyState";
import { Failure } from "../../../design/Failure";
import { Column, Section } from "../../../design/Section";
import { Segmented } from "../../../design/Segmented";
import { Unread } from "../../../design/Unread";
import { useRecords } from "../../../estate/ledger";
import { RecordForm } from "./RecordForm";
import { RecordRow } from "./RecordRow";
import { RECORD_KIND_NAMES, RECORD_KINDS, RECORD_STATES } from "./words";
import "./records.css";

const FILTERS = ["current", "proposed", "superseded", "refuted", "closed", "all"] as const;
type Filter = (typeof FILTERS)[number];
const PAGE = 20;

function passes(filter: Filter, state: RecordState): boolean {
  return filter === "all" || filter === state || (filter === "current" && RECORD_STATES[state].isCurrent);
}

export function Records({ project }: { project: string }): ReactElement {
  const { data, error } = useRecords(project);
  const [filter, setFilter] = useState<Filter>("current");
  if (!data) return <Unread error={error} />;

  const matching = (value: Filter): ProjectRecord[] => data.filter(({ state }) => passes(value, state));
  const shown = matching(filter);
  const segments = FILTERS.map((value) => ({
    value,
    label: `${value.charAt(0).toUpperCase()}${value.slice(1)} ${matching(value).length || ""}`.trim(),
  }));
  return (
    <Column>
      <div className="records-head">
        <RecordForm project={project} onDone={() => setFilter("current")} />
        <Segmented label="Records to show" segments={segments} value={filter} onChange={setFilter} />
        <Failure error={error} />
      </div>
      {shown.length === 0 && (
        <EmptyState icon={SquareLibrary} title={data.length ? `No ${filter} records` : "No records yet"}>
          <p>
            Records hold what the project knows. Sessions add them with <code>watchbill record</code>, and you
            can add a record above.
          </p>
        </EmptyState>
      )}
      {RECORD_KIND_NAMES.map((kind) => (
        <Group
          key={kind}
          project={project}
          title={RECORD_KINDS[kind].heading}
          records={shown.filter((record) => record.kind === kind)}
        />
      ))}
    </Column>
  );
}

function Group({
  project,
  title,
  records,
}: {
  project: string;
  title: string;
  records: ProjectRecord[];
}): ReactElement | null {
  const [most, setMost] = useState(PAGE);
  if (records.length === 0) return null;
  return (
    <Section title={title}>
      <ul className="panel">
        {records.slice(0, most).map((record) => (
          <RecordRow key={record.id} project={project} record={record} />
        ))}
        {records.length > most && (
          <li>
            <Button variant="quiet" onClick={() => setMost(most + 5 * PAGE)}>
              Show older ({records.length - most})
            </Button>
          </li>
        )}
      </ul>
    </Section>
  );
}
