import type { ReactElement } from "react";
import type { Task } from "../../../bindings";
import { Failure } from "../../../design/Failure";
import { Verbatim } from "../../../design/Verbatim";
import { useVerifierOutput } from "../../../estate/audits";

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colour codes start with one.
const COLOURS = /\u001b\[[\d;]*[mK]/g;

/** What a command printed. It stays scrolled to its end, where a failure is summed up. */
export function Output({
  command,
  text,
  empty,
}: {
  command: string;
  text: string;
  empty: string;
}): ReactElement {
  const plain = text.replace(COLOURS, "").replace(/\r\n?/g, "\n").trimEnd();
  return (
    <figure className="verifier-output">
      <figcaption className="mono">
        <Verbatim text={command} />
      </figcaption>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it. */}
      <section tabIndex={0} aria-label="The verifier’s output">
        <pre>{plain ? <Verbatim text={plain} /> : <span className="faint">{empty}</span>}</pre>
      </section>
    </figure>
  );
}

/** The verifier's latest run, as it prints. */
export function LiveOutput({ task }: { task: Task }): ReactElement {
  const { data = "", error } = useVerifierOutput(task);
  if (error) return <Failure error={error} />;
  return (
    <Output
      command={task.spec.verifier}
      text={data}
      empty={task.runner ? "Nothing printed yet." : "No output."}
    />
  );
}
