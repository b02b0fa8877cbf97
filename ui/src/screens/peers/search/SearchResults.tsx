import { type ReactElement, useState } from "react";
import type { Hit, HitKind } from "../../../bindings";
import { Ago } from "../../../design/Ago";
import { Button } from "../../../design/Button";
import { Failure } from "../../../design/Failure";
import { stepByArrow } from "../../../design/focus";
import { Section } from "../../../design/Section";
import { type Segment, Segmented } from "../../../design/Segmented";
import { Verbatim } from "../../../design/Verbatim";
import { Unanswered } from "../../../entities/host/Unanswered";
import { withHost } from "../../../estate/hosts";
import { useOverview } from "../../../estate/projects";
import { useSearch } from "../../../estate/search";
import { HIT_KIND_NAMES, HIT_KINDS, hitKey, stateOf, useOpenHit } from "./hits";
import { Snippet } from "./Snippet";
import "./search.css";

const CHIPS: Segment<HitKind | "all">[] = [
  { value: "all", label: "All" },
  ...HIT_KIND_NAMES.map((kind) => ({ value: kind, label: HIT_KINDS[kind].heading })),
];

interface SearchResultsProps {
  text: string;
  /** The id of the one project to search; by default all are. */
  project?: string | null;
  /** The sessions that are in view above, which need no second row. */
  listed: string[];
}

/** What is on record that matches `text`. Nothing is drawn for no text. */
export function SearchResults({ text, project = null, listed }: SearchResultsProps): ReactElement | null {
  const [chip, setChip] = useState<HitKind | "all">("all");
  const { data, error, isPlaceholderData, gaps } = useSearch(text, chip === "all" ? null : chip, project);
  const open = useOpenHit();
  if (text.trim() === "") return null;
  const found = data?.hits.filter(
    ({ kind, id }) => chip !== "all" || kind !== "session" || !listed.includes(id),
  );

  return (
    <Section
      title="On record"
      about={`${project ? "This project" : "All projects"}, newest first`}
      actions={<Segmented label="Kind of match to show" segments={CHIPS} value={chip} onChange={setChip} />}
    >
      <Failure error={error} />
      <Unanswered gaps={gaps} />
      {found?.length === 0 && !isPlaceholderData && (
        <p className="hits-none" role="status">
          Nothing {Boolean(data?.hits.length) && "else "}on record matches. Try fewer words
          {chip !== "all" && ", or another kind"}.
        </p>
      )}
      {HIT_KIND_NAMES.map((kind) => {
        const hits = found?.filter((hit) => hit.kind === kind) ?? [];
        if (hits.length === 0) return null;
        const { heading } = HIT_KINDS[kind];
        return (
          <div key={kind} className="hits">
            <h3 className="section-title">{heading}</h3>
            <ul className="panel" aria-label={heading}>
              {hits.map((hit) => (
                <HitRow key={hitKey(hit)} hit={hit} onOpen={() => open(hit)} />
              ))}
              {data?.more.includes(kind) && (
                <li className="hits-more">
                  {chip === "all" ? (
                    <Button variant="quiet" onClick={() => setChip(kind)}>
                      More in {heading}
                    </Button>
                  ) : (
                    <p>Older matches are left out. Add a word to find them.</p>
                  )}
                </li>
              )}
            </ul>
          </div>
        );
      })}
    </Section>
  );
}

function HitRow({ hit, onOpen }: { hit: Hit; onOpen: () => void }): ReactElement {
  const projects = useOverview().data?.projects ?? [];
  const { icon: Icon } = HIT_KINDS[hit.kind];
  const project = projects.length > 1 && projects.find(({ id }) => id === hit.project)?.name;
  return (
    <li>
      <button
        type="button"
        className="hit"
        onClick={onOpen}
        onKeyDown={(event) => stepByArrow(event, "section", ".hit")}
      >
        <Icon aria-hidden />
        <span className="hit-snippet">
          <Snippet parts={hit.snippet} />
        </span>
        <Ago at={hit.at} />
        <small className="truncate">
          <Verbatim
            text={withHost([hit.title, stateOf(hit), project].filter(Boolean).join(" · "), hit.project)}
          />
        </small>
      </button>
    </li>
  );
}
