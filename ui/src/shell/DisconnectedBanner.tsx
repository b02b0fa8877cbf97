import { Unplug } from "lucide-react";
import type { ReactElement } from "react";
import type { Project } from "../bindings";
import { Button } from "../design/Button";
import { Failure } from "../design/Failure";
import { Notice } from "../design/Notice";
import { withHost } from "../estate/hosts";
import { reconnectProject } from "../estate/projects";
import { useCommand } from "../estate/useCommand";

/** With nothing in view that is watched, a quiet screen would pass for quiet agents. */
export function DisconnectedBanner({ projects }: { projects: Project[] }): ReactElement | null {
  const connect = useCommand(reconnectProject);
  const [first, second] = projects;
  if (!first || projects.some((project) => !project.disconnected)) return null;
  return (
    <>
      <Notice
        tone="neutral"
        icon={Unplug}
        actions={!second && <Button onClick={() => connect.mutate(first.id)}>Connect again</Button>}
      >
        <strong>{second ? "Every project" : withHost(first.name, first.id)} is disconnected.</strong> Nothing
        is recorded or stopped there.{second && " Connect one again in Settings."}
      </Notice>
      <Failure error={connect.error} />
    </>
  );
}
