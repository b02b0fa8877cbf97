import { Check, CircleHelp, Folder, FolderGit2 } from "lucide-react";
import { type ReactElement, useContext } from "react";
import type { ConnectPlan, Harness, HarnessPlan } from "../../bindings";
import { Badge } from "../../design/Badge";
import { Failure } from "../../design/Failure";
import { plural } from "../../design/text/plural";
import { HarnessChanges } from "../../entities/harness/HarnessChanges";
import { HostContext } from "../../entities/host/context";
import { Path } from "../../entities/Path";
import { RefusalError } from "../../estate/refusal";

interface PlanViewProps {
  plan: ConnectPlan;
  chosen: Harness[];
  onChoose: (harness: Harness, on: boolean) => void;
  imports: boolean;
  onImports: (on: boolean) => void;
}

/** The choices come before any change, so that all of them are in view and ticking one moves none. */
export function PlanView({ plan, chosen, onChoose, imports, onImports }: PlanViewProps): ReactElement {
  const host = useContext(HostContext);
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
      {plan.past_sessions > 0 && (
        <li>
          <label className="plan-row">
            <input type="checkbox" checked={imports} onChange={({ target }) => onImports(target.checked)} />
            <strong>Import {plural(plan.past_sessions, "past session")}</strong>
            <span className="truncate spacer faint">Their titles, times and spend, as history</span>
          </label>
        </li>
      )}
      {plan.harnesses.map((each) => (
        <li key={each.harness}>
          <label className="plan-row">
            <input
              type="checkbox"
              aria-label={each.name}
              checked={chosen.includes(each.harness)}
              disabled={each.problem !== null}
              onChange={({ target }) => onChoose(each.harness, target.checked)}
            />
            <strong>{each.name}</strong>
            <span className="truncate spacer faint">{outlook(each, chosen.includes(each.harness))}</span>
            {each.found ? (
              <Badge tone="good" icon={Check}>
                Found
              </Badge>
            ) : (
              <Badge icon={CircleHelp}>Not found on {host ?? "this machine"}</Badge>
            )}
          </label>
        </li>
      ))}
      <li className="plan-changes">
        {plan.harnesses.map(
          ({ harness, problem }) => problem && <Failure key={harness} error={new RefusalError(problem)} />,
        )}
        <HarnessChanges plans={plan.harnesses.filter(({ harness }) => chosen.includes(harness))} />
      </li>
    </ul>
  );
}

function outlook({ problem, changes }: HarnessPlan, isChosen: boolean): string {
  if (problem) return "Can’t be connected until its settings are mended";
  if (changes.length === 0) return "Nothing to change in its settings";
  return isChosen ? "Its settings get the changes below" : "Its settings stay as they are";
}
