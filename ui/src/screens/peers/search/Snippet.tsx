import type { ReactElement } from "react";
import type { SnippetPart } from "../../../bindings";
import { Verbatim } from "../../../design/Verbatim";
import "./search.css";

export function Snippet({ parts }: { parts: SnippetPart[] }): ReactElement {
  return (
    <>
      {parts.map(({ text, matched }, index) => {
        const Part = matched ? "mark" : "span";
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: a part has no identity but its place, and no state.
          <Part key={index} className={matched ? "match" : undefined}>
            <Verbatim text={text} />
          </Part>
        );
      })}
    </>
  );
}
