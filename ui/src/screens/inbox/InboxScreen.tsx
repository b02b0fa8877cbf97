import type { ReactElement } from "react";
import { Page } from "../../design/Page";
import { plural } from "../../design/text/plural";
import { Unread } from "../../design/Unread";
import { byUrgency } from "../../entities/task/actions";
import { TaskRows } from "../../entities/task/TaskRows";
import { useInbox } from "../../estate/inbox";
import { useOverview } from "../../estate/projects";
import { useCheckedTasks } from "../../estate/tasks";
import { Cards } from "./Cards";
import { History } from "./History";
import { InTerminals } from "./InTerminals";
import { InTrouble } from "./InTrouble";
import "./inbox.css";

/** Holds every project's requests, whichever is in view: a filter must never hide someone who is waiting. */
export function InboxScreen(): ReactElement {
  const { data: inbox, error } = useInbox();
  const severalProjects = (useOverview().data?.projects.length ?? 0) > 1;
  const tasks = byUrgency(useCheckedTasks().data?.filter(({ next }) => next.needs_owner) ?? []);
  if (!inbox || error) {
    return (
      <Page title="Inbox">
        <Unread error={error} />
      </Page>
    );
  }
  const summary = (
    <span className="inbox-summary" role="status">
      {inbox.open.length > 0 &&
        `${plural(inbox.open.length, "request")} to decide${severalProjects ? ", across all projects" : ""}`}
    </span>
  );
  return (
    <Page title="Inbox" bar={summary}>
      <div className="inbox">
        <Cards inbox={inbox} hasMore={tasks.length > 0} />
        <TaskRows title="Tasks waiting for you" tasks={tasks} />
        <InTrouble />
        <InTerminals open={inbox.open} />
        {inbox.history.length > 0 && <History newest={inbox.history} />}
      </div>
    </Page>
  );
}
