import { Archive } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Removal } from "../../bindings";
import { Button } from "../../design/Button";
import { Notice } from "../../design/Notice";
import { Verbatim } from "../../design/Verbatim";
import { RewindDialog } from "../../entities/timeline/RewindDialog";

interface RemovedWorktreeProps {
  project: string;
  removal: Removal;
  onDismiss: () => void;
}

export function RemovedWorktree({ project, removal, onDismiss }: RemovedWorktreeProps): ReactElement {
  const { branch, saved } = removal;
  const [isAsking, setAsking] = useState(false);
  const [isBack, setBack] = useState(false);
  const actions = (
    <>
      {saved !== null && <Button onClick={() => setAsking(true)}>Bring it back…</Button>}
      <Button variant="quiet" onClick={onDismiss}>
        Dismiss
      </Button>
    </>
  );
  return (
    <>
      {!isBack && (
        <Notice tone="neutral" icon={Archive} actions={actions}>
          <strong>The worktree is removed.</strong>{" "}
          {branch && <Verbatim text={`Its commits are on the branch ${branch}. `} />}
          {saved === null ? (
            "Its folder was gone already, so there was nothing to save."
          ) : (
            <>
              Its files are saved as a restore point. Later, <code>watchbill rewind {saved}</code> brings it
              back.
            </>
          )}
        </Notice>
      )}
      {isAsking && saved !== null && (
        <RewindDialog
          project={project}
          target={{ point: saved, title: "Bring the worktree back" }}
          onDone={() => setBack(true)}
          onClose={() => (isBack ? onDismiss() : setAsking(false))}
        />
      )}
    </>
  );
}
