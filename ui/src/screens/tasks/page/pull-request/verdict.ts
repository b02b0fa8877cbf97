import { CircleX, GitMerge, GitPullRequest, LoaderCircle, TriangleAlert } from "lucide-react";
import type { Holdup, Task } from "../../../../bindings";
import type { Verdict } from "../headline";

const HOLDUPS: Record<Holdup, string> = {
  CHECK: "fails a check",
  CONFLICT: "conflicts with its target",
  REVIEW: "has a request for changes",
};

/** For an accepted task whose way to land is a pull request. */
export function pullRequestVerdict({ integration, pull_request: pull, target }: Task): Verdict {
  const name = `Pull request #${pull?.number}`;
  switch (integration?.state) {
    case "PROPOSED": {
      if (!pull?.holdup) {
        const text = "The task is done when that is merged on GitHub.";
        return { tone: "accent", icon: GitPullRequest, title: `${name} is open`, text };
      }
      const text = "Tick below what the worker should get, and send it. Or deal with it on GitHub.";
      return { tone: "attention", icon: TriangleAlert, title: `${name} ${HOLDUPS[pull.holdup]}`, text };
    }
    case "DONE":
      return {
        tone: pull?.not_here ? "attention" : "good",
        icon: GitMerge,
        title: `${name} was merged`,
        text: pull?.not_here
          ? `Your ${target} lacks it, so any task that depends on it waits. ${pull.not_here}`
          : `Your ${target} has it too.`,
      };
    case "FAILED":
      return { tone: "danger", icon: CircleX, title: "It has not landed", text: integration.detail };
    default:
      return {
        tone: "accent",
        icon: LoaderCircle,
        title: pull?.state === "OPEN" ? "Updating its pull request" : "Opening a pull request",
        text: "Pushing the audited work, with your hooks.",
      };
  }
}

/** `fate` says what a stopped task left on GitHub. Once that is merged, the local branch proves nothing. */
export function withPullRequest(stopped: Verdict, { pull_request: pull }: Task, fate: string): Verdict {
  if (!pull) return stopped;
  return { ...stopped, text: pull.state === "MERGED" ? fate : `${fate} ${stopped.text}` };
}
