import { Eye, Lightbulb, RotateCw } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import type { Handoff, Item, Section, SectionName } from "../../bindings";
import { Badge } from "../../design/Badge";
import { Button } from "../../design/Button";
import { Verbatim } from "../../design/Verbatim";
import { Summarize } from "./Summarize";
import type { Edits } from "./useEdits";

const PROMPTS: Record<SectionName, string> = {
  goal: "What is this work for?",
  acceptance: "How will it know that it is done?",
  allowed: "What may it do, and what not?",
  working_state: "Anything that git doesn’t show?",
  progress: "What is done, and what proves it?",
  decisions: "What is settled, and why?",
  failed_attempts: "What should it not try again?",
  live_work: "What is still running?",
  unfinished: "What exactly is left?",
  first_action: "What should it do first?",
};

export const fieldId = (section: SectionName): string => `handoff-${section}`;

export function Sections({ handoff, edits }: { handoff: Handoff; edits: Edits }): ReactElement {
  const isDraft = handoff.state === "DRAFT";
  return (
    <section className="handoff-pane" aria-label="Sections">
      <header>
        <div className="spacer">
          <h2>Sections</h2>
          <p>{isDraft ? "Tick what it needs, and add your own words." : "Only a draft can change."}</p>
        </div>
        {isDraft && (
          <>
            <span className="handoff-saved">
              {edits.error ? "Not saved" : edits.saving ? "Saving…" : "Saved"}
            </span>
            <Button
              variant="quiet"
              icon={RotateCw}
              aria-label="Refresh the draft"
              title="Draft again from the conversation, the ledger and git. Your words and ticks are kept"
              onClick={edits.refresh}
            />
          </>
        )}
      </header>
      <div className="handoff-scroll">
        {handoff.sections.map((section) => (
          <Part
            key={section.name}
            section={section}
            isDraft={isDraft}
            isMissing={handoff.missing.includes(section.name)}
            edits={edits}
          >
            {isDraft && section.name === "progress" && <Summarize edits={edits} />}
          </Part>
        ))}
      </div>
    </section>
  );
}

interface PartProps {
  section: Section;
  isDraft: boolean;
  isMissing: boolean;
  edits: Edits;
  children: ReactNode;
}

/** Whose it is, and how far it can be trusted. */
function originOf({ kind, source, about }: Item): [label: string, meaning: string] {
  const yours =
    "The successor is told that these are your words. A session can edit its transcript, so untick any that are not";
  switch (kind) {
    case "request":
      return [`You ${about ? "answered" : "asked"} · from ${source}`, yours];
    case "denial":
      return [`You denied · from ${source}`, yours];
    case "seen":
      return ["Seen", "By Watchbill itself"];
    case "summary":
      return [`Summary by a model · ${source}`, "A model wrote this, and it can be wrong"];
    default:
      return [`Claim · ${source}`, "Somebody said this. Watchbill has not checked it"];
  }
}

function Part({ section, isDraft, isMissing, edits, children }: PartProps): ReactElement {
  const { name, title, seen, claims } = section;
  const words = edits.wordsIn(section);
  const refusal = isDraft ? edits.refusalOf(name) : undefined;
  const [Icon, origin] = name === "first_action" ? [Lightbulb, "Suggested"] : [Eye, "Seen"];
  return (
    <section className="handoff-part" aria-label={title}>
      <h3>
        {title}
        {isMissing && <Badge tone="attention">Missing</Badge>}
      </h3>
      {seen.map((fact, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a fact has no identity but its place.
        <p key={index} className="handoff-line" data-seen>
          <Icon aria-hidden />
          <span>
            <small title="By Watchbill itself">{origin}</small> <Verbatim text={fact} />
          </span>
        </p>
      ))}
      {claims.map((claim) => (
        <label
          key={claim.key}
          className="handoff-line"
          data-kind={claim.kind}
          title={isDraft ? undefined : "Only a draft can change"}
        >
          <input
            type="checkbox"
            checked={isDraft ? edits.isTicked(claim) : claim.included}
            disabled={!isDraft}
            onChange={(event) => edits.tick(claim.key, event.target.checked)}
          />
          <span>
            <small title={originOf(claim)[1]}>{originOf(claim)[0]}</small>{" "}
            {claim.about && (
              <>
                <q>
                  <Verbatim text={claim.about} />
                </q>{" "}
              </>
            )}
            <Verbatim text={claim.text} />
          </span>
        </label>
      ))}
      {children}
      {(isDraft || words) && (
        <div className="handoff-words" data-text={words}>
          <textarea
            id={fieldId(name)}
            rows={1}
            aria-label={`Your words: ${title}`}
            placeholder={PROMPTS[name]}
            readOnly={!isDraft}
            aria-invalid={refusal !== undefined}
            value={words}
            onChange={(event) => edits.write(name, event.target.value)}
          />
        </div>
      )}
      {refusal && (
        <p className="handoff-refusal" role="alert">
          {refusal.message} These words are kept here, and go in once you shorten them or untick something.
        </p>
      )}
    </section>
  );
}
