import type { ReactElement } from "react";
import { Verbatim } from "./Verbatim";
import "./CommandOutput.css";

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colour codes start with one.
const COLOURS = /\u001b\[[\d;]*[mK]/g;

interface CommandOutputProps {
  label: string;
  command: string;
  text: string;
  empty: string;
}

/** What a command printed. It stays scrolled to its end, where a failure is summed up. */
export function CommandOutput({ label, command, text, empty }: CommandOutputProps): ReactElement {
  const plain = text.replace(COLOURS, "").replace(/\r\n?/g, "\n").trimEnd();
  return (
    <figure className="command-output">
      <figcaption className="mono">
        <Verbatim text={command} />
      </figcaption>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it. */}
      <section tabIndex={0} aria-label={label}>
        <pre>{plain ? <Verbatim text={plain} /> : <span className="faint">{empty}</span>}</pre>
      </section>
    </figure>
  );
}
