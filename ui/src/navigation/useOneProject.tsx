import { ChevronDown, Folder } from "lucide-react";
import type { ReactNode } from "react";
import type { Project } from "../bindings";
import { Button } from "../design/Button";
import { Menu, MenuItem } from "../design/Menu";
import { useNavigation } from "./place";

/** For a screen that is about one project: with several in view, it gets a menu of its own to choose with. */
export function useOneProject(subject: string): { project: Project | undefined; chooser: ReactNode } {
  const { place, go, projects } = useNavigation();
  const project = projects.find(({ id }) => id === place.lastProject) ?? projects[0];
  const chooser = project && projects.length > 1 && (
    <Menu
      trigger={
        <Button icon={Folder} aria-label={`${subject} of ${project.name}`}>
          <span className="truncate project-choice">{project.name}</span>
          <ChevronDown aria-hidden />
        </Button>
      }
    >
      {projects.map(({ id, name }) => (
        <MenuItem key={id} icon={Folder} chosen={id === project.id} onSelect={() => go({ lastProject: id })}>
          {name}
        </MenuItem>
      ))}
    </Menu>
  );
  return { project, chooser };
}
