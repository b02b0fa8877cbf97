import { History } from "lucide-react";
import type { ReactElement } from "react";
import type { Import, Project } from "../bindings";
import { Button } from "../design/Button";
import { Failure } from "../design/Failure";
import { Notice } from "../design/Notice";
import { Prose } from "../design/Prose";
import { plural } from "../design/text/plural";
import { shortCount } from "../design/text/tokens";
import { Verbatim } from "../design/Verbatim";
import { cancelImport, dismissImport, importHistory, useImports } from "../estate/history";
import { withHost } from "../estate/hosts";
import { RefusalError } from "../estate/refusal";
import { useCommand } from "../estate/useCommand";

/** Each import of past sessions, from its start until it is dismissed. */
export function ImportBanner({ projects }: { projects: Project[] }): ReactElement {
  const { data, error } = useImports();
  return (
    <>
      {data?.map((each) => (
        <Progress
          key={each.project}
          of={each}
          name={withHost(projects.find(({ id }) => id === each.project)?.name ?? "a project", each.project)}
        />
      ))}
      <Failure error={error} />
    </>
  );
}

function Progress({ of, name = "" }: { of: Import; name?: string }): ReactElement {
  const { project, state, total, done, skipped, unplaced, gone, problem } = of;
  const cancel = useCommand(cancelImport);
  const dismiss = useCommand(dismissImport);
  const again = useCommand(importHistory);
  const wasCancelled = again.error instanceof RefusalError && again.error.code === "stale";
  const actions =
    state === "RUNNING" ? (
      <Button key="cancel" onClick={() => cancel.mutate(project)}>
        Cancel
      </Button>
    ) : (
      <>
        {state === "STOPPED" && <Button onClick={() => again.mutate(project)}>Continue</Button>}
        <Button variant="quiet" onClick={() => dismiss.mutate(project)}>
          Dismiss
        </Button>
      </>
    );
  return (
    <>
      <Notice tone={problem ? "danger" : "accent"} icon={History} actions={actions}>
        <strong>
          <Verbatim text={headline(of, name)} />
        </strong>{" "}
        {state === "RUNNING" && (
          <>
            <progress aria-label="Import" max={total ?? undefined} value={total ? done : undefined} />{" "}
            {total !== null && <span aria-hidden>{`${done} of ${total}`}</span>}
          </>
        )}
        {state === "STOPPED" &&
          (problem ? <Prose text={`${problem.message} ${problem.hint}`} /> : "What it read so far is kept.")}
        {state === "FINISHED" &&
          skipped > 0 &&
          `Skipped ${plural(skipped, "transcript")}, of any project, in which no session could be read. `}
        {state === "FINISHED" && !!unplaced && (
          <>
            Left out {plural(unplaced, "session")}, of any project, from folders that are gone, such as{" "}
            <Verbatim text={gone?.[0] ?? ""} />. If one was this project’s, run{" "}
            <code>watchbill import --from FOLDER</code>.
          </>
        )}
      </Notice>
      <Failure error={cancel.error ?? dismiss.error ?? (wasCancelled || problem ? null : again.error)} />
    </>
  );
}

function headline({ state, total, done, tokens }: Import, name: string): string {
  if (state === "RUNNING") return `Importing the past sessions of ${name}`;
  if (state === "STOPPED") return `The import of ${name} stopped${total ? ` at ${done} of ${total}` : ""}.`;
  if (done === 0) return `${name} has nothing new to import.`;
  return `Imported ${plural(done, "past session")} of ${name}, and ${shortCount(tokens)} tokens.`;
}
