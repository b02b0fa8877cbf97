import type { NodeProps } from "@xyflow/react";
import { Folder, FolderGit2 } from "lucide-react";
import type { ReactElement } from "react";
import type { HeadingElement } from "./elements";

export function ProjectHeading({
  data: { project, live, continued },
}: NodeProps<HeadingElement>): ReactElement {
  return (
    <div className="project-heading">
      {project.is_git ? <FolderGit2 aria-hidden /> : <Folder aria-hidden />}
      <h2 className="truncate">{project.name}</h2>
      <span>{continued ? "continued" : `${live || "none"} live`}</span>
    </div>
  );
}
