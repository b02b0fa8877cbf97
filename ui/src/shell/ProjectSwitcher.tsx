import { ChevronsUpDown, Eye, EyeOff, Folder, Layers, Plus, Server, Unplug } from "lucide-react";
import type { ReactElement } from "react";
import type { Overview, Project } from "../bindings";
import { Failure } from "../design/Failure";
import { Logo } from "../design/Logo";
import { Menu, MenuItem, MenuSeparator } from "../design/Menu";
import { HostBadge } from "../entities/host/HostBadge";
import { ProjectName } from "../entities/project/ProjectName";
import { hostOf, withHost } from "../estate/hosts";
import { setProjectWatchOnly } from "../estate/projects";
import { useCommand } from "../estate/useCommand";
import { showHostDialog } from "../navigation/hostDialog";
import { useNavigation } from "../navigation/place";

export function ProjectSwitcher({ overview }: { overview: Overview }): ReactElement {
  const { place, go, projects } = useNavigation();
  const toggleWatchOnly = useCommand((project: Project) =>
    setProjectWatchOnly(project.id, !project.watch_only),
  );
  const only = projects.length === 1 ? projects[0] : undefined;
  const several = overview.projects.length > 1;
  const name = only ? withHost(only.name, only.id) : "All projects";
  return (
    <>
      <Menu
        trigger={
          <button
            type="button"
            className="sidebar-item project-switcher"
            aria-label={`Project: ${[only?.name ?? name, hostOf(only?.id)].filter(Boolean).join(" ")}`}
          >
            <Logo size={21} />
            <span className="truncate spacer">{only?.name ?? name}</span> {only && <HostBadge of={only.id} />}
            <ChevronsUpDown aria-hidden />
          </button>
        }
      >
        {several && (
          <MenuItem icon={Layers} chosen={place.project === null} onSelect={() => go({ project: null })}>
            All projects
          </MenuItem>
        )}
        {overview.projects.map((project) => (
          <MenuItem
            key={project.id}
            icon={project.disconnected ? Unplug : Folder}
            chosen={project.id === only?.id}
            onSelect={() => go({ project: project.id, session: null })}
          >
            <ProjectName project={project} />
          </MenuItem>
        ))}
        <MenuSeparator />
        {only && !only.disconnected && (
          <MenuItem icon={only.watch_only ? EyeOff : Eye} onSelect={() => toggleWatchOnly.mutate(only)}>
            {only.watch_only ? `End Watch only for ${name}` : `Set ${name} to Watch only`}
          </MenuItem>
        )}
        {!overview.demo && (
          <>
            <MenuItem icon={Plus} onSelect={() => go({ dialog: "connect" })}>
              Connect a project…
            </MenuItem>
            <MenuItem icon={Server} onSelect={() => showHostDialog({ to: "add" })}>
              Add a host…
            </MenuItem>
          </>
        )}
      </Menu>
      <Failure error={toggleWatchOnly.error} />
    </>
  );
}
