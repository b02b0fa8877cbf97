import { Check, CircleHelp, Folder, FolderGit2, SquareTerminal } from "lucide-react";
import type { ReactElement } from "react";
import type { ConnectPlan } from "../../bindings";
import { Badge } from "../../design/Badge";
import { Diff } from "../../design/Diff";
import { Path } from "../../design/Path";

export function PlanView({ plan }: { plan: ConnectPlan }): ReactElement {
  return (
    <ul className="plan" aria-label="What connecting does">
      <li className="plan-row">
        {plan.is_git ? <FolderGit2 aria-hidden /> : <Folder aria-hidden />}
        <strong>{plan.name}</strong>
        <span className="truncate spacer faint">
          <Path path={plan.root} />
        </span>
        <Badge>{plan.is_git ? "Git repository" : "Plain folder, no git facts"}</Badge>
      </li>
      {plan.harnesses.map(({ harness, name, found, changes }) => (
        <li key={harness}>
          <div className="plan-row">
            <SquareTerminal aria-hidden />
            <strong>{name}</strong>
            <span className="truncate spacer faint">
              {changes.length > 0 ? "Its settings get these hooks" : "Nothing to change in its settings"}
            </span>
            {found ? (
              <Badge tone="good" icon={Check}>
                Found
              </Badge>
            ) : (
              <Badge icon={CircleHelp}>Not found on this machine</Badge>
            )}
          </div>
          {changes.map(({ path, diff }) => (
            <Diff key={path} path={path} diff={diff} />
          ))}
        </li>
      ))}
    </ul>
  );
}
