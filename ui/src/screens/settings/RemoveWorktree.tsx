import type { ReactElement } from "react";
import { commands, type Removal, type Worktree } from "../../bindings";
import { Button } from "../../design/Button";
import { Fact, Facts } from "../../design/Facts";
import { Failure } from "../../design/Failure";
import { Modal } from "../../design/Modal";
import { Path } from "../../design/Path";
import { Verbatim } from "../../design/Verbatim";
import { Working } from "../../design/Working";
import { useCommand } from "../../estate/useCommand";

interface RemoveWorktreeProps {
  project: string;
  worktree: Worktree;
  onRemoved: (removal: Removal) => void;
  onClose: () => void;
}

export function RemoveWorktree({
  project,
  worktree: { path, head },
  onRemoved,
  onClose,
}: RemoveWorktreeProps): ReactElement {
  const remove = useCommand(async () => {
    const reply = await commands.removeWorktree(project, path);
    if (reply.status === "ok") onRemoved(reply.data);
    return reply;
  });
  return (
    <Modal label="Remove this worktree?" onClose={onClose}>
      <div className="remove-worktree">
        <h2>Remove this worktree?</h2>
        <Facts>
          <Fact label="Removed">
            <Path path={path} />
            <p className="faint">With the ignored folders that a build makes again, such as node_modules.</p>
          </Fact>
          <Fact label="Kept">
            <Verbatim
              text={`Its commits, on ${head.branch ? `the branch ${head.branch}` : "a new branch"}.`}
            />
          </Fact>
          <Fact label="Saved first">
            Its staged, uncommitted, untracked and other ignored files. If they can’t be saved, nothing is
            removed.
          </Fact>
        </Facts>
        {remove.isPending && <Working>Saving its work</Working>}
        <Failure error={remove.error} />
        <footer>
          <Button variant="quiet" onClick={onClose}>
            {remove.isPending ? "Hide" : "Cancel"}
          </Button>
          <Button
            variant="danger"
            disabledBecause={remove.isPending && "Removing it"}
            onClick={() => remove.mutate(undefined, { onSuccess: onClose })}
          >
            Remove worktree
          </Button>
        </footer>
      </div>
    </Modal>
  );
}
