import type { ReactElement } from "react";
import type { Approval, Task } from "../../bindings";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { Verbatim } from "../../design/Verbatim";
import { Frozen } from "../../entities/task/Frozen";
import { stopTask } from "../../estate/delegation";
import { useCommand } from "../../estate/useCommand";
import { useProposedTasks } from "../../estate/writing";
import { useNavigation } from "../../navigation/place";
import { placeOfForm } from "../../navigation/tasks";

/**
 * The terms are drawn as fields, so that a session's prose can't pass for the commands that would run. A settled card
 * shows its own words, since its tasks may have been edited since.
 */
export function ProposedTask({ approval }: { approval: Approval }): ReactElement {
  const tasks = useProposedTasks(approval).data;
  if (!tasks) {
    return (
      <p className="well card-task">
        <Verbatim text={approval.detail} />
      </p>
    );
  }
  return (
    <div>
      {tasks.map((task) => (
        <Proposed key={task.id} task={task} isAlone={tasks.length === 1} />
      ))}
    </div>
  );
}

function Proposed({ task: { project, id, spec }, isAlone }: { task: Task; isAlone: boolean }): ReactElement {
  const { go } = useNavigation();
  const stop = useCommand(() => stopTask(project, id));
  const prose = [
    ...(spec.outcome === spec.title ? [] : [spec.outcome]),
    ...spec.acceptance.map((line) => `Accepted if: ${line}`),
    ...spec.exclusions.map((line) => `Excluded: ${line}`),
  ];
  return (
    <div className="well card-task">
      <header>
        <strong className="spacer">
          {id} <Verbatim text={spec.title} />
        </strong>
        <Button
          variant="quiet"
          aria-label={`Edit ${id}`}
          onClick={() => go(placeOfForm({ purpose: "edit", project, id }))}
        >
          Edit
        </Button>
        {!isAlone && (
          <Button
            variant="quiet"
            aria-label={`Leave out ${id}`}
            title="Stops this task"
            onClick={() => stop.mutate()}
          >
            Leave out
          </Button>
        )}
      </header>
      <Failure error={stop.error} />
      {prose.length > 0 && (
        <p>
          <Verbatim text={prose.join("\n")} />
        </p>
      )}
      <Frozen spec={spec} />
    </div>
  );
}
