import type { ReactElement } from "react";
import { Verbatim } from "./Verbatim";
import "./CommandLine.css";

/** A shell command, whole: it wraps and is never clipped, since its end may be the part that matters. */
export function CommandLine({ command }: { command: string }): ReactElement {
  return (
    <pre className="command-line">
      <code>
        <Verbatim text={command} />
      </code>
    </pre>
  );
}
