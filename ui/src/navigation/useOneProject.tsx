import { ChevronDown, Folder } from "lucide-react";
import type { ReactNode } from "react";
import type { Project } from "../bindings";
import { Button } from "../design/Button";
import { Menu, MenuItem } from "../design/Menu";
import { hostOf, withHost } from "../estate/hosts";
import { useNavigation } from "./place";

/** For a screen that is about one project: with several in view, it gets a menu of its own to choose with. */
export function useOneProject(
  subject: string,
  isOffered: (project: Project) => boolean = () => true,
): { project: Project | undefined; chooser: ReactNode } {
  const { place, go, projects: inView } = useNavigation();
  const projects = inView.filter(isOffered);
  const project = projects.find(({ id }) => id === place.lastProject) ?? projects[0];
  const chooser = project && projects.length > 1 && (
    <Menu
      trigger={
        <Button icon={Folder} aria-label={`${subject} of ${withHost(project.name, project.id)}`}>
          <span className="truncate project-choice">{project.name}</span>{" "}
          {hostOf(project.id) && (
            <span className="truncate faint project-choice">on {hostOf(project.id)}</span>
          )}
          <ChevronDown aria-hidden />
        </Button>
      }
    >
      {projects.map(({ id, name }) => (
        <MenuItem key={id} icon={Folder} chosen={id === project.id} onSelect={() => go({ lastProject: id })}>
          {withHost(name, id)}
        </MenuItem>
      ))}
    </Menu>
  );
  return { project, chooser };
}
