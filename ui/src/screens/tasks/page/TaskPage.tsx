import { useQuery } from "@tanstack/react-query";
import type { ReactElement } from "react";
import { commands, type ProjectId, type TaskId } from "../../../bindings";
import { Failure } from "../../../design/Failure";
import { Page } from "../../../design/Page";
import { unwrap } from "../../../estate/refusal";

/** Draws its own title bar. Its back button clears `place.item`. */
export function TaskPage({ project, id }: { project: ProjectId; id: TaskId }): ReactElement {
  const { data, error } = useQuery({
    queryKey: ["task", project, id],
    queryFn: () => unwrap(commands.task(project, id)),
    meta: { topics: ["tasks"] },
  });
  return (
    <Page title={id} bar={data?.title}>
      <Failure error={error} />
    </Page>
  );
}
