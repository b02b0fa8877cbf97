import { ListChecks, Plus } from "lucide-react";
import type { ReactElement } from "react";
import type { Standing, TaskSummary } from "../../bindings";
import { Button } from "../../design/Button";
import { EmptyState } from "../../design/EmptyState";
import { Page } from "../../design/Page";
import { Column } from "../../design/Section";
import { Unread } from "../../design/Unread";
import { OnHost } from "../../entities/host/OnHost";
import { TaskRows } from "../../entities/task/TaskRows";
import { useCheckedTasks } from "../../estate/tasks";
import { useNavigation } from "../../navigation/place";
import { NEW_TASK } from "../../navigation/tasks";
import { NextAction } from "./NextAction";
import { LandSeveral } from "./queue/LandSeveral";
import { Queue } from "./queue/Queue";
import "./board.css";

type Group = Standing | "LATER";

const GROUPS: Record<Group, string> = {
  AWAITING_OWNER: "To decide",
  BLOCKED: "Held up",
  AWAITING_AUDIT: "Being checked",
  RUNNING: "With a worker",
  READY: "Ready for a worker",
  LATER: "After other tasks",
  DONE: "Closed",
};

/** What Watchbill has in hand is not the owner's to decide, and a task that only waits its turn is not held up. */
function groupOf({ state, standing, next }: TaskSummary): Group {
  if (state === "PENDING" && next.action === "wait") return "LATER";
  if (next.who !== "watchbill") return standing;
  return standing === "AWAITING_OWNER" ? "AWAITING_AUDIT" : standing === "BLOCKED" ? "RUNNING" : standing;
}

export function Board(): ReactElement {
  const { go, projects } = useNavigation();
  const { data, error } = useCheckedTasks();
  const tasks = data?.filter(({ project }) => projects.some(({ id }) => id === project));
  const bar = (
    <>
      <span className="spacer" />
      <LandSeveral tasks={tasks ?? []} />
      <Button variant="primary" icon={Plus} onClick={() => go(NEW_TASK)}>
        New task
      </Button>
    </>
  );
  return (
    <Page title="Tasks" bar={bar}>
      <Column>
        <Unread data={data} error={error} />
        {tasks?.length === 0 && (
          <EmptyState icon={ListChecks} title="No tasks yet">
            <p>
              Write tasks, a sentence each, and run the queue. Each gets a worker in a worktree of its own.
              When the worker says that it has finished, Watchbill checks the work itself before you accept
              it.
            </p>
          </EmptyState>
        )}
        {tasks && tasks.length > 0 && <NextAction tasks={tasks} />}
        {projects.map((project) => {
          const own = tasks?.filter((task) => task.project === project.id) ?? [];
          return (
            own.some(({ standing }) => standing !== "DONE") && (
              <OnHost key={project.id} of={project.id}>
                <Queue project={project} tasks={own} isNamed={projects.length > 1} />
              </OnHost>
            )
          );
        })}
        {Object.entries(GROUPS).map(([standing, title]) => {
          const own = tasks?.filter((task) => groupOf(task) === standing) ?? [];
          return (
            <TaskRows key={standing} title={title} tasks={standing === "DONE" ? own.toReversed() : own} />
          );
        })}
      </Column>
    </Page>
  );
}
