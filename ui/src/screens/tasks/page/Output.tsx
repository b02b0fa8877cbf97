import type { ReactElement } from "react";
import type { Task } from "../../../bindings";
import { CommandOutput } from "../../../design/CommandOutput";
import { Failure } from "../../../design/Failure";
import { useVerifierOutput } from "../../../estate/audits";

export function Output(props: { command: string; text: string; empty: string }): ReactElement {
  return <CommandOutput label="The verifier’s output" {...props} />;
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
