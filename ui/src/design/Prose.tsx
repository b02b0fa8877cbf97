import type { ReactElement } from "react";
import { Verbatim } from "./Verbatim";
import "./Prose.css";

/** A sentence of Watchbill's own, whose `backticks` mark commands. An agent's words go in `Verbatim`. */
export function Prose({ text }: { text: string }): ReactElement {
  const parts = text.split(/`([^`]+)`/).map((part, index) => {
    const Tag = index % 2 === 1 ? "code" : "span";
    return (
      // biome-ignore lint/suspicious/noArrayIndexKey: a part has no identity but its place.
      <Tag key={index}>
        <Verbatim text={part} />
      </Tag>
    );
  });
  return <span className="prose">{parts}</span>;
}
