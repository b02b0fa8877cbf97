import { Pause, RotateCw } from "lucide-react";
import type { ReactElement } from "react";
import type { Place, Project, QueueRun, QueueView, TaskSummary } from "../../../bindings";
import { Button } from "../../../design/Button";
import { Failure } from "../../../design/Failure";
import { Prose } from "../../../design/Prose";
import { Section } from "../../../design/Section";
import { plural } from "../../../design/text/plural";
import { useWhyUnreachable, withHost } from "../../../estate/hosts";
import { pauseQueue, runQueue, useQueue } from "../../../estate/queue";
import { useCommand } from "../../../estate/useCommand";
import { LANDINGS } from "../LandingChoice";
import { RunQueue } from "./RunQueue";
import "./queue.css";

const AS_IT_IS = { harness: null, max_workers: null, max_dollars: null, landing: null };

interface QueueProps {
  project: Project;
  /** The project's own. */
  tasks: TaskSummary[];
  isNamed: boolean;
}

/** Draws nothing where there is nothing to run. */
export function Queue({ project, tasks, isNamed }: QueueProps): ReactElement | null {
  const { data: queue, error } = useQueue(project.id);
  const run = useCommand((command: () => Promise<unknown>) => command());
  const unreachable = useWhyUnreachable(project.id);
  const canGoOn = tasks.some(({ next }) => ["retry", "settle_lease"].includes(next.action));
  if (!queue || (!queue.run && queue.places.length === 0 && !canGoOn))
    return <Failure error={unreachable ? null : error} />;

  const held = obstacles(queue.places, tasks);
  const busy = run.isPending && "What you asked for is under way";
  const actions = queue.run && (
    <>
      {queue.places.some(({ id }) => tasks.find((it) => it.id === id)?.next.needs_owner) && (
        <Button
          icon={RotateCw}
          disabledBecause={busy}
          onClick={() => run.mutate(() => runQueue(project.id, AS_IT_IS))}
        >
          Try again
        </Button>
      )}
      <Button
        icon={Pause}
        title="Workers that are at work go on, and are audited"
        disabledBecause={busy}
        onClick={() => run.mutate(() => pauseQueue(project.id))}
      >
        Pause queue
      </Button>
    </>
  );
  const waiting = `${plural(queue.places.length, "task")} waiting for a worker`;
  return (
    <Section
      title={isNamed ? `Queue of ${withHost(project.name, project.id)}` : "Queue"}
      about={
        unreachable
          ? `${unreachable}. A run goes on there by itself.`
          : queue.run
            ? progress(queue, queue.run)
            : waiting
      }
      actions={actions}
    >
      {!queue.run && <RunQueue project={project.id} />}
      {held.length > 0 && (
        <ul className="panel queue-held" aria-label="What holds the queue up">
          {held.map(([why, ids]) => (
            <li key={why}>
              <code>{ids.join(", ")}</code>
              <Prose text={why} />
            </li>
          ))}
        </ul>
      )}
      <Failure error={run.error ?? error} />
    </Section>
  );
}

function progress({ at_work, places, spent, is_at_rest }: QueueView, run: QueueRun): string {
  const limit = run.max_dollars === null ? "" : ` of $${run.max_dollars.toFixed(2)}`;
  return [
    is_at_rest ? "Waiting for you" : run.terminal ? "Running in a terminal" : "Running",
    `${at_work} of ${plural(run.max_workers, "worker")}`,
    `${places.length} to start`,
    `spent ${spent ?? "unknown"}${limit}`,
    run.landing && `will ${LANDINGS[run.landing].verb} without asking`,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** Each cause once, with the tasks that it holds. Waiting for a task that is still open is no obstacle. */
function obstacles(places: Place[], tasks: TaskSummary[]): [string, string[]][] {
  const causes = new Map<string, string[]>();
  for (const { id, waits_for, held } of places) {
    const missing = waits_for.filter((parent) => tasks.find((it) => it.id === parent)?.is_integrated);
    const why =
      held ??
      (missing.length > 0 && `Its target lacks the code of ${missing.join(", ")}. Pull or merge that.`);
    if (why) causes.set(why, [...(causes.get(why) ?? []), id]);
  }
  return [...causes];
}
