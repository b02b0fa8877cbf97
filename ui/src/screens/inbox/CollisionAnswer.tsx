import { Files, GitBranchPlus } from "lucide-react";
import type { ReactElement } from "react";
import type { Approval, WayOut } from "../../bindings";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { declineRequest, resolveCollision } from "../../estate/inbox";
import { useCommand } from "../../estate/useCommand";
import { useNavigation } from "../../navigation/place";

export function CollisionAnswer({ approval: { id, digest, subject } }: { approval: Approval }): ReactElement {
  const { go } = useNavigation();
  const settle = useCommand((way: WayOut | null) =>
    way ? resolveCollision(id, way) : declineRequest(id, digest),
  );
  const sent = (settle.isPending || settle.isSuccess) && "Your answer is on its way";
  return (
    <>
      <div className="card-row">
        <Button onClick={() => go({ screen: "Sessions", project: null, session: subject })}>
          Show the holder
        </Button>
        <span className="spacer truncate faint" role="status">
          {settle.isPending && settle.variables === "worktree" && "Setting up the worktree…"}
        </span>
        <Button
          title="It can write once the holder’s turn ends"
          disabledBecause={sent}
          onClick={() => settle.mutate(null)}
        >
          Dismiss
        </Button>
        <Button
          icon={Files}
          title="Sessions may write different files of one checkout. This is remembered for the project"
          disabledBecause={sent}
          onClick={() => settle.mutate("share")}
        >
          Share file by file
        </Button>
        <Button
          icon={GitBranchPlus}
          title="Makes a checkout of its own, and tells it to work there"
          disabledBecause={sent}
          onClick={() => settle.mutate("worktree")}
        >
          Give it a worktree
        </Button>
      </div>
      <Failure error={settle.error} />
    </>
  );
}
