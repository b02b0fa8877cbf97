import { ArrowRight, CircleCheck, Hourglass, Signpost } from "lucide-react";
import type { ReactElement } from "react";
import type { TaskSummary } from "../../bindings";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { Notice } from "../../design/Notice";
import { Verbatim } from "../../design/Verbatim";
import { ACTIONS, byUrgency } from "../../entities/task/actions";
import { isStale } from "../../entities/task/states";
import { recoverTasks } from "../../estate/delegation";
import { useCommand } from "../../estate/useCommand";
import { useNavigation } from "../../navigation/place";
import { placeOf } from "../../navigation/tasks";

/** The one thing to do next. A decision is made beside its evidence, so the button leads there. */
export function NextAction({ tasks }: { tasks: TaskSummary[] }): ReactElement {
  const { go } = useNavigation();
  const recover = useCommand(recoverTasks);
  const task = byUrgency(tasks).find(({ next }) => next.action !== "nothing");

  function act(task: TaskSummary): void {
    const { action } = task.next;
    if (isStale(task)) go(placeOf(task));
    else if (action === "settle_lease" || action === "audit") recover.mutate(task.project);
    else if (action === "approve") go({ screen: "Inbox" });
    else if (action === "prompt") go({ screen: "Sessions", session: task.worker });
    else go(placeOf(task));
  }
  const label = task && (isStale(task) ? "Open the task" : ACTIONS[task.next.action]);
  const button = label && (
    <Button disabledBecause={recover.isPending && "Watchbill is recovering"} onClick={() => act(task)}>
      {label}
      <ArrowRight aria-hidden />
    </Button>
  );
  return (
    <section className="section next-action" aria-label="Next action">
      {task ? (
        <Notice
          tone={task.next.needs_owner ? "attention" : label ? "accent" : "neutral"}
          icon={label ? Signpost : Hourglass}
          actions={button}
        >
          <strong>{task.next.text}</strong>
          <p className="truncate">
            <Verbatim text={task.title} />
          </p>
        </Notice>
      ) : (
        <Notice tone="neutral" icon={CircleCheck}>
          <strong>No task is left</strong>
        </Notice>
      )}
      {recover.data?.recovered.map((line) => (
        <p key={line} className="faint" role="status">
          {line}.
        </p>
      ))}
      <Failure error={recover.error} />
    </section>
  );
}
