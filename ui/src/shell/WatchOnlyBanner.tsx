import { Eye } from "lucide-react";
import type { ReactElement } from "react";
import type { Project } from "../bindings";
import { Button } from "../design/Button";
import { Failure } from "../design/Failure";
import { Notice } from "../design/Notice";
import { withHost } from "../estate/hosts";
import { setProjectWatchOnly } from "../estate/projects";
import { useCommand } from "../estate/useCommand";

/** Stays on every screen, and can't be dismissed, for as long as a project's gates are off. */
export function WatchOnlyBanner({ projects }: { projects: Project[] }): ReactElement {
  const end = useCommand((project: string) => setProjectWatchOnly(project, false));
  return (
    <>
      {projects
        .filter((project) => project.watch_only && !project.disconnected)
        .map(({ id, name }) => (
          <Notice
            key={id}
            tone="accent"
            icon={Eye}
            actions={<Button onClick={() => end.mutate(id)}>End Watch only</Button>}
          >
            <strong>{withHost(name, id)} is set to Watch only.</strong> Its sessions are recorded, but no
            command is stopped.
          </Notice>
        ))}
      <Failure error={end.error} />
    </>
  );
}
