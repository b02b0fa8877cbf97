import { Archive, ChevronRight } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Lane } from "../../bindings";
import { Ago } from "../../design/Ago";
import { Badge } from "../../design/Badge";
import { EmptyState } from "../../design/EmptyState";
import { Failure } from "../../design/Failure";
import { Column, Section } from "../../design/Section";
import { shortCount } from "../../design/text/tokens";
import { Unread } from "../../design/Unread";
import { Verbatim } from "../../design/Verbatim";
import { useLane, useProjectLanes } from "../../estate/lanes";
import { useSessions } from "../../estate/sessions";

export function Briefs({ project }: { project: string }): ReactElement {
  const { data, error } = useProjectLanes(project);
  const sessions = useSessions().data;
  if (!data) return <Unread error={error} />;
  const banked = data
    .filter((lane) => lane.banked !== null)
    .toSorted((a, b) => (b.banked ?? 0) - (a.banked ?? 0));
  if (banked.length === 0) {
    return (
      <EmptyState icon={Archive} title="No briefs banked yet">
        <p>
          Ask a session to hand work to a subagent. When that lane ends, what it was asked and what it said
          are kept here.
        </p>
      </EmptyState>
    );
  }
  return (
    <Column>
      <Failure error={error} />
      <Section
        title="Banked briefs"
        about="What the latest lanes were asked, and what they said. Their answers are claims."
      >
        <ul className="panel">
          {banked.map((lane) => (
            <Brief key={lane.id} lane={lane} asker={sessions?.find(({ id }) => id === lane.session)?.title} />
          ))}
        </ul>
      </Section>
    </Column>
  );
}

function Brief({ lane, asker }: { lane: Lane; asker: string | undefined }): ReactElement {
  const [isOpen, setOpen] = useState(false);
  const tokens = lane.tokens.state === "KNOWN" ? `${shortCount(lane.tokens.value)} tokens` : "tokens unknown";
  const facts = [lane.kind, asker && `for ${asker}`, lane.model ?? "model unknown", tokens];
  return (
    <li className="brief">
      <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <ChevronRight aria-hidden />
        <span className="spacer truncate">
          <Verbatim text={lane.spawn?.description || lane.kind} />
          <small className="truncate">
            <Verbatim text={facts.filter(Boolean).join(" · ")} />
          </small>
        </span>
        {lane.state === "LOST" && <Badge tone="attention">No answer</Badge>}
        <small>
          #{lane.banked} · <Ago at={lane.ended_at ?? lane.started_at} />
        </small>
      </button>
      {isOpen && <WholeBrief id={lane.id} />}
    </li>
  );
}

/** The list carries only excerpts. */
function WholeBrief({ id }: { id: string }): ReactElement {
  const { data, error } = useLane(id);
  if (!data) return <Unread error={error} />;
  const parts = [
    ["It was asked", data.spawn?.brief, "Unknown: the lane could not be matched to its request."],
    ["It said", data.result, "Nothing was heard from it."],
  ] as const;
  return (
    <div className="brief-whole">
      {parts.map(([title, text, absence]) => (
        <div key={title}>
          <h3 className="section-title">{title}</h3>
          {text ? (
            <pre className="quoted-text">
              <Verbatim text={text} />
            </pre>
          ) : (
            <p className="faint">{absence}</p>
          )}
        </div>
      ))}
    </div>
  );
}
