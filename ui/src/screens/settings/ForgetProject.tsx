import type { ReactElement } from "react";
import type { Project } from "../../bindings";
import { Confirm } from "../../design/Confirm";
import { Fact, Facts } from "../../design/Facts";
import { Failure } from "../../design/Failure";
import { plural } from "../../design/text/plural";
import { Path } from "../../entities/Path";
import { withHost } from "../../estate/hosts";
import { forgetProject, useHoldings } from "../../estate/storage";
import { useNavigation } from "../../navigation/place";

export function ForgetProject({ project, onClose }: { project: Project; onClose: () => void }): ReactElement {
  const { go } = useNavigation();
  const { data: held, error } = useHoldings(project.id);
  return (
    <Confirm
      title={`Remove the data of ${withHost(project.name, project.id)}?`}
      confirm="Remove its data"
      danger
      disabledBecause={!held && "Counting it"}
      command={() => forgetProject(project.id)}
      onDone={() => go({ session: null })}
      onClose={onClose}
    >
      {held && (
        <Facts>
          <Fact label="Removed">
            {plural(held.sessions, "session")}, {plural(held.entries, "ledger line")},{" "}
            {plural(held.records, "record")}, {plural(held.tasks, "task")} and{" "}
            {plural(held.handoffs, "handoff")}, with its requests, grants, messages and spend. Watchbill stops
            watching it.
          </Fact>
          {held.saved.length > 0 && (
            <Fact label="Gone for good">
              Its restore points, with all that Undo and removed worktrees saved. That frees their space. No
              backup holds them.
            </Fact>
          )}
          <Fact label="Kept">
            Every file in <Path path={project.root} />, and earlier backups.
          </Fact>
        </Facts>
      )}
      <Failure error={error} />
    </Confirm>
  );
}
