import { type ReactElement, useMemo } from "react";
import type { Handoff } from "../../bindings";
import { Verbatim } from "../../design/Verbatim";
import { fieldId } from "./Sections";

/** The snapshot as text, character for character: rendering its Markdown could hide some of it. */
export function Preview({ handoff }: { handoff: Handoff }): ReactElement {
  const { markdown, words, most_words, digest, state, steps, sections, missing } = handoff;
  const lines = useMemo(
    () =>
      markdown.split(/(?<=\n)/).map((line, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a line has no identity but its place.
        <span key={index} data-heading={line.startsWith("#") || undefined}>
          <Verbatim text={line} />
        </span>
      )),
    [markdown],
  );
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
        <div className="handoff-size" data-tone={words > most_words ? "danger" : "neutral"}>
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
