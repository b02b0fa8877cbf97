import type { ReactElement } from "react";
import { Page } from "../../design/Page";
import { Unread } from "../../design/Unread";
import { byUrgency } from "../../entities/task/actions";
import { TaskRows } from "../../entities/task/TaskRows";
import { useAttention, useInbox } from "../../estate/inbox";
import { useOverview } from "../../estate/projects";
import { useCheckedTasks } from "../../estate/tasks";
import { Cards } from "./Cards";
import { Concerns } from "./Concerns";
import { History } from "./History";
import "./inbox.css";

/** Holds all that waits in every project, whichever is in view: a filter must never hide someone who is waiting. */
export function InboxScreen(): ReactElement {
  const { data: inbox, error } = useInbox();
  const { data: attention, error: unread } = useAttention();
  const severalProjects = (useOverview().data?.projects.length ?? 0) > 1;
  const checked = useCheckedTasks().data;
  if (!inbox || error || (!attention && !unread)) {
    return (
      <Page title="Inbox">
        <Unread error={error} />
      </Page>
    );
  }
  const { count = 0, tasks = [], concerns = [] } = attention ?? {};
  // Only a look at its checkout shows that an audit has gone stale.
  const current = tasks.map(
    (task) => checked?.find((it) => it.id === task.id && it.project === task.project) ?? task,
  );
  const summary = (
    <span className="inbox-summary" role="status">
      {count > 0 && `${count} waiting for you${severalProjects ? ", across all projects" : ""}`}
    </span>
  );
  return (
    <Page title="Inbox" bar={summary}>
      <div className="inbox">
        <Cards inbox={inbox} hasMore={tasks.length + concerns.length > 0 || Boolean(unread)} />
        {unread && <Unread error={unread} />}
        <Concerns concerns={concerns} />
        <TaskRows title="Tasks waiting for you" tasks={byUrgency(current)} />
        {inbox.history.length > 0 && <History newest={inbox.history} />}
      </div>
    </Page>
  );
}
