import { Play } from "lucide-react";
import type { ReactElement } from "react";
import type { Launch } from "../../../bindings";
import { Button } from "../../../design/Button";
import { Failure } from "../../../design/Failure";
import { resumeSession } from "../../../estate/launches";
import { useCommand } from "../../../estate/useCommand";

export function Resume({ id, onResumed }: { id: string; onResumed: (launch: Launch) => void }): ReactElement {
  const resume = useCommand(resumeSession);
  return (
    <>
      <Failure error={resume.error} />
      <Button
        icon={Play}
        data-press="resume"
        disabledBecause={resume.isPending && "Starting"}
        onClick={() => resume.mutate(id, { onSuccess: onResumed })}
      >
        Resume
      </Button>
    </>
  );
}
