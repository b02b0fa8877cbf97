import type { ReactElement } from "react";
import { revealInvisible } from "./text/invisible";
import "./Verbatim.css";

/** Text from outside, as text, with every character that could hide or reorder something drawn by name. */
export function Verbatim({ text }: { text: string }): ReactElement {
  return (
    <>
      {revealInvisible(text).map((run) =>
        run.invisible ? (
          <mark
            key={run.offset}
            className="invisible-character"
            title="A character that is normally invisible"
          >
            {run.text}
          </mark>
        ) : (
          run.text
        ),
      )}
    </>
  );
}
