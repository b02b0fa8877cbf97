import { Play } from "lucide-react";
import type { ReactElement } from "react";
import type { Launch } from "../../../bindings";
import { Button } from "../../../design/Button";
import { Failure } from "../../../design/Failure";
import { resumeSession } from "../../../estate/launches";
import { useSteering } from "../../../estate/steering";
import { useCommand } from "../../../estate/useCommand";

export function Resume({ id, onResumed }: { id: string; onResumed: (launch: Launch) => void }): ReactElement {
  const resume = useCommand(resumeSession);
  const support = useSteering(id).data?.resume;
  return (
    <>
      <Failure error={resume.error} />
      <Button
        icon={Play}
        data-press="resume"
        disabledBecause={
          (resume.isPending && "Starting") || (support?.level === "unsupported" && support.note)
        }
        onClick={() => resume.mutate(id, { onSuccess: onResumed })}
      >
        Resume
      </Button>
    </>
  );
}
