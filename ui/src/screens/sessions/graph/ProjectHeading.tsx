import type { NodeProps } from "@xyflow/react";
import { Folder, FolderGit2 } from "lucide-react";
import type { ReactElement } from "react";
import { ProjectName } from "../../../entities/project/ProjectName";
import type { HeadingElement } from "./elements";

export function ProjectHeading({ data: { project, note } }: NodeProps<HeadingElement>): ReactElement {
  return (
    <div className="project-heading">
      {project.is_git ? <FolderGit2 aria-hidden /> : <Folder aria-hidden />}
      <h2 className="truncate">
        <ProjectName project={project} />
      </h2>
      <span>{note}</span>
    </div>
  );
}
