import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { type Attempt, type Changes, commands, type Task, type TaskDetail } from "../bindings";
import { action, unwrap } from "./refusal";
import { useSession } from "./sessions";
import { taskDetail } from "./tasks";

/** Telling whether an audit is stale costs a look at the checkout, so only this task's worker is followed. */
export function useTaskDetail(project: string, id: string): UseQueryResult<TaskDetail> {
  const query = useQuery(taskDetail(project, id));
  const { refetch } = query;
  const worker = useSession(query.data?.worker);
  const heard = worker && `${worker.status} ${worker.last_seen_at}`;
  useEffect(() => {
    if (heard) refetch({ cancelRefetch: false });
  }, [heard, refetch]);
  // No event tells of an edit that the owner made in an editor.
  useEffect(() => {
    const look = (): unknown => refetch({ cancelRefetch: false });
    window.addEventListener("focus", look);
    return () => window.removeEventListener("focus", look);
  }, [refetch]);
  return query;
}

export function useReportedChanges({ project, id }: Task, attempt: Attempt): UseQueryResult<Changes> {
  return useQuery({
    queryKey: ["task-changes", project, id, attempt.report?.commit, attempt.audit?.from ?? attempt.base],
    queryFn: () => unwrap(commands.taskChanges(project, id, attempt.number)),
  });
}

export function useVerifierOutput({ project, id }: Task): UseQueryResult<string> {
  return useQuery({
    queryKey: ["verifier-output", project, id],
    queryFn: () => unwrap(commands.verifierOutput(project, id)),
    gcTime: 0,
    meta: { topics: ["output"] },
  });
}

export const auditTask = action(commands.auditTask);
export const reviewTask = action(commands.reviewTask);
export const correctTask = action(commands.correctTask);
export const acceptTask = action(commands.acceptTask);
export const integrateTask = action(commands.integrateTask);
export const cancelTaskRun = action(commands.cancelTaskRun);
