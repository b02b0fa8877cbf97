import type { ReactElement } from "react";
import type { Removal, Worktree } from "../../bindings";
import { Confirm } from "../../design/Confirm";
import { Fact, Facts } from "../../design/Facts";
import { Verbatim } from "../../design/Verbatim";
import { Path } from "../../entities/Path";
import { removeWorktree } from "../../estate/checkouts";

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
  return (
    <Confirm
      title="Remove this worktree?"
      confirm="Remove worktree"
      danger
      doing="Saving its work"
      command={() => removeWorktree(project, path)}
      onDone={onRemoved}
      onClose={onClose}
    >
      <Facts>
        <Fact label="Removed">
          <Path path={path} />
          <p className="faint">With the ignored folders that a build makes again, such as node_modules.</p>
        </Fact>
        <Fact label="Kept">
          <Verbatim text={`Its commits, on ${head.branch ? `the branch ${head.branch}` : "a new branch"}.`} />
        </Fact>
        <Fact label="Saved first">
          Its staged, uncommitted, untracked and other ignored files, as a restore point that brings it back.
          If they can’t be saved, nothing is removed.
        </Fact>
      </Facts>
    </Confirm>
  );
}
