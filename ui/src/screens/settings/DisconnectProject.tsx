import type { ReactElement } from "react";
import type { Project } from "../../bindings";
import { Confirm } from "../../design/Confirm";
import { Fact, Facts } from "../../design/Facts";
import { plural } from "../../design/text/plural";
import { Path } from "../../entities/Path";
import { withHost } from "../../estate/hosts";
import { disconnectProject } from "../../estate/projects";
import { useSessions } from "../../estate/sessions";

export function DisconnectProject({
  project,
  onClose,
}: {
  project: Project;
  onClose: () => void;
}): ReactElement {
  const live = useSessions().data?.filter((it) => it.project === project.id && it.status !== "CLOSED").length;
  return (
    <Confirm
      title={`Disconnect ${withHost(project.name, project.id)}?`}
      confirm="Disconnect"
      danger
      command={() => disconnectProject(project.id)}
      onClose={onClose}
    >
      <Facts>
        <Fact label="Folder">
          <Path path={project.root} />
        </Fact>
        <Fact label="Stops">Nothing there is recorded, and no command is stopped or asked about.</Fact>
        {!!live && (
          <Fact label="Running">
            {plural(live, "session")} will go on unwatched. A command that waits for you is refused.
          </Fact>
        )}
        <Fact label="Kept">Its ledger, tasks, policy and all other data. Connect it again to carry on.</Fact>
      </Facts>
    </Confirm>
  );
}
