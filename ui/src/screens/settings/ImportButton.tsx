import { History } from "lucide-react";
import type { ReactElement } from "react";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { importHistory, useImports } from "../../estate/history";
import { RefusalError } from "../../estate/refusal";
import { useCommand } from "../../estate/useCommand";

export function ImportButton({ project }: { project: string }): ReactElement {
  const latest = useImports().data?.find((each) => each.project === project);
  const { mutate, error } = useCommand(importHistory);
  // The banner tells of a cancel, and of a failure that could be stored.
  const isTold = latest?.problem || (error instanceof RefusalError && error.code === "stale");
  return (
    <>
      <div className="import-row">
        <Button
          icon={History}
          data-press={`import ${project}`}
          disabledBecause={latest?.state === "RUNNING" && "An import is under way"}
          onClick={() => mutate(project)}
        >
          Import past sessions
        </Button>
        <p className="faint">Their titles, times and spend, from your agents’ transcripts.</p>
      </div>
      <Failure error={isTold ? null : error} />
    </>
  );
}
