import { GitMerge } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { TaskSummary } from "../../../bindings";
import { Button } from "../../../design/Button";
import { Confirm } from "../../../design/Confirm";
import { plural } from "../../../design/text/plural";
import { Verbatim } from "../../../design/Verbatim";
import { integrateTask } from "../../../estate/audits";
import { LANDINGS, LandingChoice, useLanding } from "../LandingChoice";
import "./queue.css";

const keyOf = ({ project, id }: TaskSummary): string => `${project} ${id}`;

/** Accepts and lands, at one press, the tasks whose audits found no fault. */
export function LandSeveral({ tasks }: { tasks: TaskSummary[] }): ReactElement {
  const passed = tasks.filter(({ next }) => next.action === "accept");
  // Only what was listed as the dialog opened is offered, so nothing lands that the owner has not seen there.
  const [offered, setOffered] = useState<TaskSummary[]>();
  return (
    <>
      {passed.length > 1 && (
        <Button icon={GitMerge} onClick={() => setOffered(passed)}>
          Accept {passed.length} that passed…
        </Button>
      )}
      {offered && <Chooser offered={offered} now={tasks} onClose={() => setOffered(undefined)} />}
    </>
  );
}

interface ChooserProps {
  offered: TaskSummary[];
  now: TaskSummary[];
  onClose: () => void;
}

function Chooser({ offered, now, onClose }: ChooserProps): ReactElement {
  const [method, setMethod] = useLanding(offered[0]?.project ?? "");
  const [left, setLeft] = useState<string[]>([]);
  const isAsOffered = (task: TaskSummary): boolean =>
    now.some((it) => keyOf(it) === keyOf(task) && it.commit === task.commit && it.next.action === "accept");
  const chosen = offered.filter((task) => isAsOffered(task) && !left.includes(keyOf(task)));

  async function land(): Promise<void> {
    const failures: unknown[] = [];
    for (const { project, id } of chosen) {
      await integrateTask(project, id, method).catch((error) => failures.push(error));
    }
    if (failures.length > 0) throw failures[0];
  }
  return (
    <Confirm
      decline="Not now"
      title="Accept the work that passed its audit?"
      about="They land one after another, and each is verified on the target as the last one left it. One that conflicts goes back to its worker."
      confirm={`Accept ${plural(chosen.length, "task")} and ${LANDINGS[method].verb}`}
      disabledBecause={chosen.length === 0 && "Tick a task"}
      option={<LandingChoice method={method} onChoose={setMethod} />}
      command={land}
      onClose={onClose}
    >
      <ul className="land-several">
        {offered.map((task) => (
          <li key={keyOf(task)}>
            <label>
              <input
                type="checkbox"
                checked={chosen.includes(task)}
                disabled={!isAsOffered(task)}
                onChange={({ target }) =>
                  setLeft(target.checked ? left.filter((it) => it !== keyOf(task)) : [...left, keyOf(task)])
                }
              />
              <code>{task.id}</code>
              <span className="truncate">
                <Verbatim text={task.title} />
              </span>
            </label>
          </li>
        ))}
      </ul>
    </Confirm>
  );
}
