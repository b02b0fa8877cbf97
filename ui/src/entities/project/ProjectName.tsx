import type { ReactElement } from "react";
import type { Project } from "../../bindings";
import { Verbatim } from "../../design/Verbatim";
import { useOverview } from "../../estate/projects";
import { whereabouts } from "./whereabouts";

/** A project's name, and where it is if another has that name too. */
export function ProjectName({ project }: { project: Project }): ReactElement {
  const where = whereabouts(project, useOverview().data?.projects ?? []);
  return (
    <span title={project.disconnected ? `${project.root} (disconnected)` : project.root}>
      {where && (
        <span className="faint">
          <Verbatim text={where} />/
        </span>
      )}
      <Verbatim text={project.name} />
    </span>
  );
}
