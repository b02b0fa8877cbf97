import type { ReactElement } from "react";
import type { Project } from "../../bindings";
import { Verbatim } from "../../design/Verbatim";
import { hostOf } from "../../estate/hosts";
import { useOverview } from "../../estate/projects";
import { whereabouts } from "./whereabouts";

interface ProjectNameProps {
  project: Project;
  /** False where its host is named already. */
  hasHost?: boolean;
}

/** A project's name and host, and where it is if another there has that name too. */
export function ProjectName({ project, hasHost = true }: ProjectNameProps): ReactElement {
  const host = hostOf(project.id);
  const where = whereabouts(
    project,
    useOverview().data?.projects.filter(({ id }) => hostOf(id) === host) ?? [],
  );
  return (
    <span title={project.disconnected ? `${project.root} (disconnected)` : project.root}>
      {where && (
        <span className="faint">
          <Verbatim text={where} />/
        </span>
      )}
      <Verbatim text={project.name} />
      {hasHost && host && <span className="faint"> on {host}</span>}
    </span>
  );
}
