import type { ReactElement } from "react";
import type { Session } from "../../../bindings";
import { Fact } from "../../../design/Facts";
import { Mark } from "../../../design/Mark";
import { Verbatim } from "../../../design/Verbatim";
import { lookOf } from "../../../entities/task/states";
import { useTasks } from "../../../estate/tasks";
import { useNavigation } from "../../../navigation/place";
import { placeOf } from "../../../navigation/tasks";

/** The task that a session works on, or last did, and where that lets it write. */
export function Assignment({
  session: { project, task: id, scope },
}: {
  session: Session;
}): ReactElement | null {
  const { go } = useNavigation();
  const task = useTasks().data?.find((it) => it.project === project && it.id === id);
  if (!id) return null;
  return (
    <>
      <Fact label="Task">
        <button type="button" className="inspector-link" onClick={() => go(placeOf({ project, id }))}>
          {id} <Verbatim text={task?.title ?? ""} />
        </button>
        {task && (
          <div>
            <Mark look={lookOf(task)} title={task.state} />
          </div>
        )}
      </Fact>
      {scope && (
        <Fact label="Write scope">
          {scope.map((pattern) => (
            <p key={pattern}>
              <code>
                <Verbatim text={pattern} />
              </code>
            </p>
          ))}
        </Fact>
      )}
    </>
  );
}
