import { useQuery } from "@tanstack/react-query";
import type { ReactElement } from "react";
import { commands, type Project } from "../../bindings";
import { Button } from "../../design/Button";
import { Fact, Facts } from "../../design/Facts";
import { Failure } from "../../design/Failure";
import { Modal } from "../../design/Modal";
import { Path } from "../../design/Path";
import { Verbatim } from "../../design/Verbatim";
import { unwrap } from "../../estate/refusal";
import { useCommand } from "../../estate/useCommand";
import { useNavigation } from "../../shell/place";
import { plural } from "../../text/plural";

export function ForgetProject({ project, onClose }: { project: Project; onClose: () => void }): ReactElement {
  const { go } = useNavigation();
  const { data: held, error } = useQuery({
    queryKey: ["holdings", project.id],
    queryFn: () => unwrap(commands.holdings(project.id)),
    gcTime: 0,
  });
  const forget = useCommand(() => commands.forgetProject(project.id));
  const done = (): void => {
    onClose();
    go({ project: null, session: null });
  };
  return (
    <Modal label="Remove this project’s data?" onClose={onClose}>
      <div className="remove-worktree">
        <h2>
          Remove the data of <Verbatim text={project.name} />?
        </h2>
        {held && (
          <Facts>
            <Fact label="Removed">
              {plural(held.sessions, "session")}, {plural(held.entries, "ledger line")},{" "}
              {plural(held.records, "record")}, {plural(held.tasks, "task")} and{" "}
              {plural(held.handoffs, "handoff")}, with its requests, grants, messages and spend. Watchbill
              stops watching it.
            </Fact>
            {held.saved.length > 0 && (
              <Fact label="Gone for good">
                {plural(held.saved.length, "folder")} of work saved for Undo or from removed worktrees. No
                backup holds that.
              </Fact>
            )}
            <Fact label="Kept">
              Every file in <Path path={project.root} />, and earlier backups.
            </Fact>
          </Facts>
        )}
        <Failure error={error ?? forget.error} />
        <footer>
          <Button variant="quiet" onClick={onClose}>
            Cancel
          </Button>
          <Button
            variant="danger"
            disabledBecause={(!held && "Counting it") || (forget.isPending && "Removing it")}
            onClick={() => forget.mutate(undefined, { onSuccess: done })}
          >
            Remove its data
          </Button>
        </footer>
      </div>
    </Modal>
  );
}
