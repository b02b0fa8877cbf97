import type { ReactElement } from "react";
import { Verbatim } from "../design/Verbatim";
import { Path } from "./Path";
import "./Diff.css";

const LINE_KINDS: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

/** One file's unified diff. The header lines are left out, since the caption names the file. */
export function Diff({ path, diff }: { path: string; diff: string }): ReactElement {
  const firstHunk = Math.max(0, diff.search(/^@@/m));
  const lines = diff.slice(firstHunk).trimEnd().split("\n");
  const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  return (
    <figure className="diff">
      <figcaption className="mono">
        <span className="spacer">
          <Path path={path} />
        </span>
        <span data-tone="good">+{count("+")}</span>
        <span data-tone={count("-") > 0 ? "danger" : "neutral"}>−{count("-")}</span>
      </figcaption>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <pre tabIndex={0}>
        {lines.map((line, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a line has no identity but its place.
          <span key={index} data-line={LINE_KINDS[line.charAt(0)]}>
            <Verbatim text={line || " "} />
          </span>
        ))}
      </pre>
    </figure>
  );
}
