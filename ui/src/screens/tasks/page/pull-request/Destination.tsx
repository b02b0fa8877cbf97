import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactElement } from "react";
import type { PullRequestRoute, Task } from "../../../../bindings";
import { Button } from "../../../../design/Button";
import { Failure } from "../../../../design/Failure";
import { Verbatim } from "../../../../design/Verbatim";

/** Says before the press what would be published and where, or why it could not be. */
export function Destination({
  task,
  route,
}: {
  task: Task;
  route: UseQueryResult<PullRequestRoute>;
}): ReactElement {
  const { data, error, isFetching, refetch } = route;
  if (error && !isFetching) {
    return <Failure error={error} actions={<Button onClick={() => refetch()}>Check again</Button>} />;
  }
  const earlier = task.pull_request?.state === "OPEN" && task.pull_request.number;
  const text = data
    ? `This pushes the work to ${data.head.host}/${data.head.repository}, and ${
        earlier
          ? `updates pull request #${earlier}`
          : `opens a pull request into ${task.target} of ${data.base.repository}`
      }. It shows the task, the worker’s summary and the audit.`
    : "Asking GitHub whether a pull request can be opened…";
  return (
    <p className="faint" role="status">
      <Verbatim text={text} />
    </p>
  );
}
