import { type ReactElement, useState } from "react";
import type { EntryKind } from "../../bindings";
import { type Segment, Segmented } from "../../design/Segmented";
import { Composer } from "./Composer";
import { Entries } from "./Entries";
import { KIND_NAMES, KINDS } from "./kinds";

const FILTERS: Segment<EntryKind | "all">[] = [
  { value: "all", label: "All" },
  ...KIND_NAMES.map((kind) => ({ value: kind, label: KINDS[kind].label })),
];

export function Timeline({ project }: { project: string }): ReactElement {
  const [filter, setFilter] = useState<EntryKind | "all">("all");
  return (
    <div className="timeline">
      <div className="timeline-head">
        <Composer project={project} onAdded={() => setFilter("all")} />
        <Segmented label="Kind of entry to show" segments={FILTERS} value={filter} onChange={setFilter} />
      </div>
      <Entries key={filter} project={project} kind={filter === "all" ? null : filter} />
    </div>
  );
}
