import { type NodeProps, useViewport } from "@xyflow/react";
import { Folder, FolderGit2 } from "lucide-react";
import type { ReactElement } from "react";
import { ProjectName } from "../../../entities/project/ProjectName";
import { useUnreachableSince } from "../../../estate/hosts";
import type { HeadingElement } from "./elements";

/** Its name stays in view as the graph pans sideways, since the nodes under it don't name their project. */
export function ProjectHeading({ data: { project, note } }: NodeProps<HeadingElement>): ReactElement {
  const { x, zoom } = useViewport();
  const since = useUnreachableSince(project.id);
  return (
    <div className="project-heading" style={{ paddingLeft: Math.max(0, -x / zoom) }}>
      {project.is_git ? <FolderGit2 aria-hidden /> : <Folder aria-hidden />}
      <h2 className="truncate">
        <ProjectName project={project} />
      </h2>
      <span>{since ? "as last seen" : note}</span>
    </div>
  );
}
