import { type ReactElement, useMemo } from "react";
import type { Handoff } from "../../bindings";
import { plural } from "../../design/text/plural";
import { Verbatim } from "../../design/Verbatim";
import { fieldId } from "./Sections";

/** The snapshot as text, character for character: rendering its Markdown could hide some of it. */
export function Preview({ handoff }: { handoff: Handoff }): ReactElement {
  const { markdown, words, most_words, digest, state, steps, sections, missing } = handoff;
  const lines = useMemo(() => {
    let isOwners = false;
    return markdown.split(/(?<=\n)/).map((line, index) => {
      isOwners = line.startsWith("- Owner") || (isOwners && line.startsWith("  > "));
      return (
        <span
          // biome-ignore lint/suspicious/noArrayIndexKey: a line has no identity but its place.
          key={index}
          data-heading={line.startsWith("#") || undefined}
          data-owners={isOwners || undefined}
        >
          <Verbatim text={line} />
        </span>
      );
    });
  }, [markdown]);
  const unticked = sections.flatMap(({ claims }) => claims).filter(({ included }) => !included);
  const own = unticked.filter(({ kind }) => kind === "request" || kind === "denial").length;
  const gaps = sections.filter(({ name }) => missing.includes(name));
  return (
    <section className="handoff-pane handoff-preview" aria-label="Preview">
      <header>
        <div className="spacer">
          <h2>
            What the successor{" "}
            {steps.delivered ? "got" : state === "CANCELLED" ? "would have got" : "will get"}
          </h2>
          <p title={`SHA-256 ${digest}`}>
            {steps.sealed ? "Sealed as" : "Digest"} <code>{digest.slice(0, 12)}</code>
          </p>
        </div>
        <div
          className="handoff-size"
          title="Your requests and denials are not counted"
          data-tone={words > most_words ? "danger" : "neutral"}
        >
          {words.toLocaleString("en")} of {most_words.toLocaleString("en")} words
          <span aria-hidden>
            <span style={{ width: `${Math.min(100, (100 * words) / most_words)}%` }} />
          </span>
        </div>
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it. */}
      <pre className="handoff-scroll" tabIndex={0}>
        {lines}
      </pre>
      {/* A successor can be chosen again, which approves the text for that one. */}
      {(!steps.approved || (state !== "CANCELLED" && !steps.successor_seen)) && (
        <p className="handoff-legend">
          Marked lines go as your own words, to be followed. Check that you wrote them.
          {unticked.length > 0 && (
            <strong>
              {plural(unticked.length, "unticked item")} left out{own > 0 && `, ${own} of them yours`}.
            </strong>
          )}
        </p>
      )}
      {gaps.length > 0 && !steps.approved && (
        <p className="handoff-missing" role="status">
          <strong>Missing</strong>
          {gaps.map(({ name, title }) =>
            state === "DRAFT" ? (
              <button
                key={name}
                type="button"
                title="Write this section"
                onClick={() => document.getElementById(fieldId(name))?.focus()}
              >
                {title}
              </button>
            ) : (
              <span key={name}>{title}</span>
            ),
          )}
        </p>
      )}
    </section>
  );
}
