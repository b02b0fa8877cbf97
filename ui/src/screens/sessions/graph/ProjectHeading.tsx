import { type NodeProps, useViewport } from "@xyflow/react";
import { Folder, FolderGit2 } from "lucide-react";
import type { ReactElement } from "react";
import { ProjectName } from "../../../entities/project/ProjectName";
import type { HeadingElement } from "./elements";

/** Its name stays in view as the graph pans sideways, since the nodes under it don't name their project. */
export function ProjectHeading({ data: { project, note } }: NodeProps<HeadingElement>): ReactElement {
  const { x, zoom } = useViewport();
  return (
    <div className="project-heading" style={{ paddingLeft: Math.max(0, -x / zoom) }}>
      {project.is_git ? <FolderGit2 aria-hidden /> : <Folder aria-hidden />}
      <h2 className="truncate">
        <ProjectName project={project} />
      </h2>
      <span>{note}</span>
    </div>
  );
}
