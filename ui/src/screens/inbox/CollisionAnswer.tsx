import { GitBranchPlus } from "lucide-react";
import type { ReactElement } from "react";
import type { Approval } from "../../bindings";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { declineRequest, giveWorktree } from "../../estate/inbox";
import { useCommand } from "../../estate/useCommand";
import { useNavigation } from "../../navigation/place";

export function CollisionAnswer({
  approval: { id, digest, project, subject },
}: {
  approval: Approval;
}): ReactElement {
  const { go } = useNavigation();
  const settle = useCommand((gives: boolean) => (gives ? giveWorktree(id) : declineRequest(id, digest)));
  const sent = (settle.isPending || settle.isSuccess) && "Your answer is on its way";
  return (
    <>
      <div className="card-row">
        <Button onClick={() => go({ screen: "Sessions", within: project, session: subject })}>
          Show the holder
        </Button>
        <span className="spacer truncate faint" role="status">
          {settle.isPending && settle.variables && "Setting up the worktree…"}
        </span>
        <Button
          title="It is told to go on once the other writer is done"
          disabledBecause={sent}
          onClick={() => settle.mutate(false)}
        >
          Dismiss
        </Button>
        <Button
          icon={GitBranchPlus}
          title="Makes a checkout of its own, moves its uncommitted files there, and tells it to go on"
          disabledBecause={sent}
          onClick={() => settle.mutate(true)}
        >
          Give it a worktree
        </Button>
      </div>
      <Failure error={settle.error} />
    </>
  );
}
