import type { Action, TaskSummary } from "../../bindings";

/** The button for each next action, the most pressing first. Null where there is nothing to press. */
export const ACTIONS: Record<Action, string | null> = {
  work: null,
  settle_lease: "Recover",
  audit: "Recover",
  decide: "Read the audit",
  accept: "Read the audit",
  integrate: "Open to integrate",
  answer: "See the pull request",
  retry: "See what blocks it",
  approve: "Open the Inbox",
  delegate: "Choose a worker",
  prompt: "Show the worker",
  stop: "Open the task",
  wait: null,
  nothing: null,
};

export function byUrgency(tasks: TaskSummary[]): TaskSummary[] {
  const rank = ({ next }: TaskSummary): number => Object.keys(ACTIONS).indexOf(next.action);
  return tasks.toSorted((a, b) => rank(a) - rank(b));
}
