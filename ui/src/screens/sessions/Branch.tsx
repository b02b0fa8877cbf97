import { GitBranch, GitCommitHorizontal } from "lucide-react";
import type { ReactElement } from "react";
import type { Session } from "../../bindings";
import { shortCommit } from "../../design/text/commit";

export function Branch({ session: { branch, head, is_history } }: { session: Session }): ReactElement {
  if (is_history) return <span className="session-branch">unknown</span>;
  if (!branch && !head) return <span className="session-branch">No branch</span>;
  const name = branch ?? `detached at ${shortCommit(head ?? "")}`;
  return (
    <span className="session-branch" title={name}>
      {branch ? <GitBranch aria-hidden /> : <GitCommitHorizontal aria-hidden />}
      <span className="truncate">{name}</span>
    </span>
  );
}
