import type { ReactElement } from "react";
import type { TaskSummary } from "../../bindings";
import { Ago } from "../../design/Ago";
import { Mark } from "../../design/Mark";
import { Verbatim } from "../../design/Verbatim";
import { hostOf, unreachableSince, useOutages, withHost } from "../../estate/hosts";
import { useOverview } from "../../estate/projects";
import { useSessions } from "../../estate/sessions";
import { useNavigation } from "../../navigation/place";
import { placeOf } from "../../navigation/tasks";
import { NOT_REACHABLE, notReachable } from "../host/reach";
import { lookOf } from "./states";
import "./TaskRows.css";

/** A titled list of tasks, each of which opens its page. */
export function TaskRows({ title, tasks }: { title: string; tasks: TaskSummary[] }): ReactElement | null {
  const { go } = useNavigation();
  const sessions = useSessions().data;
  const projects = useOverview().data?.projects ?? [];
  const outages = useOutages();
  if (tasks.length === 0) return null;
  return (
    <section className="task-rows" aria-label={title}>
      <h2 className="section-title">
        {title} <span>{tasks.length}</span>
      </h2>
      <ul>
        {tasks.map((task) => {
          const { id, project, next, attempts } = task;
          const worker = sessions?.find((it) => it.id === task.worker)?.title ?? "";
          const since = task.standing === "DONE" ? null : unreachableSince(outages, project);
          const aside = [
            (projects.length > 1 || hostOf(project)) &&
              withHost(projects.find((it) => it.id === project)?.name ?? "", project),
            since ? notReachable(since).label : next.action !== "nothing" && next.text,
            attempts > 1 && `attempt ${attempts}`,
          ];
          return (
            <li key={`${id} ${project}`}>
              <button type="button" onClick={() => go(placeOf(task))}>
                <code>{id}</code>
                <span className="task-row-text">
                  <strong className="truncate">
                    <Verbatim text={task.title} />
                  </strong>
                  <span className="truncate faint">{aside.filter(Boolean).join(" · ")}</span>
                </span>
                <span className="truncate faint">
                  <Verbatim text={worker === task.title ? "" : worker} />
                </span>
                <Mark look={since ? NOT_REACHABLE : lookOf(task)} title={task.state} />
                <Ago at={task.created_at} />
              </button>
            </li>
          );
        })}
      </ul>
    </section>
  );
}
