import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { commands, type PullRequestRoute, type PullRequestView, type Task } from "../bindings";
import { action, unwrap } from "./refusal";

/** As of the last look, which costs no request to GitHub. */
export function usePullRequest({ project, id }: Task): UseQueryResult<PullRequestView> {
  return useQuery({
    queryKey: ["pull-request", project, id],
    queryFn: () => unwrap(commands.pullRequest(project, id)),
    gcTime: 0,
    meta: { topics: ["tasks", "output"] },
  });
}

/** Where the task's pull request would go. It asks GitHub, so only while `isWanted`. Its error is what stands in the way. */
export function usePullRequestRoute(task: Task, isWanted: boolean): UseQueryResult<PullRequestRoute> {
  const { project, id, attempts } = task;
  return useQuery({
    queryKey: ["pull-request-route", project, id, attempts.at(-1)?.audit?.at],
    queryFn: () => unwrap(commands.pullRequestRoute(project, id)),
    enabled: isWanted,
    gcTime: 0,
  });
}

export const lookAtPullRequest = action(commands.lookAtPullRequest);
export const showPullRequest = action(commands.showPullRequest);
export const sendPullRequestFeedback = action(commands.sendPullRequestFeedback);
