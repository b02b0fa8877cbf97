import type { UseQueryResult } from "@tanstack/react-query";
import { useState } from "react";
import type { Landing, PullRequestRoute, Task } from "../../../../bindings";
import { usePullRequestRoute } from "../../../../estate/pullRequests";
import { useLanding } from "../../LandingChoice";

interface TaskLanding {
  method: Landing;
  setMethod: (method: Landing) => void;
  /** Present while the next press would push. */
  route?: UseQueryResult<PullRequestRoute>;
  /** Why that press could come to nothing. */
  obstacle: string | false;
}

/** A task that has a pull request goes on with it, however the project's last task landed. */
export function useTaskLanding(task: Task, isOffered: boolean): TaskLanding {
  const [usual, setUsual] = useLanding(task.project);
  const [chosen, setChosen] = useState<Landing>();
  const method = chosen ?? (task.pull_request ? "pull_request" : usual);
  const isPull = method === "pull_request";
  // Once it has been tried, the verdict says how that went.
  const isWanted = isPull && isOffered && !task.runner && task.integration?.method !== "pull_request";
  const route = usePullRequestRoute(task, isWanted);
  const isOpen = isPull && task.integration?.state === "PROPOSED";
  return {
    method,
    setMethod: (next) => {
      setChosen(next);
      setUsual(next);
    },
    route: isWanted ? route : undefined,
    obstacle: (isOpen && "Its pull request is open") || (isWanted && route.error?.message) || false,
  };
}
