import { FlaskConical, Plug, Plus, Unplug } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Project } from "../../bindings";
import { Badge } from "../../design/Badge";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { Section } from "../../design/Section";
import { Switch } from "../../design/Switch";
import { Verbatim } from "../../design/Verbatim";
import { HostBadge } from "../../entities/host/HostBadge";
import { OnHost } from "../../entities/host/OnHost";
import { OpenMenu } from "../../entities/opener/OpenMenu";
import { Path } from "../../entities/Path";
import { withHost } from "../../estate/hosts";
import { reconnectProject, setProjectWatchOnly, useOverview } from "../../estate/projects";
import { useCommand } from "../../estate/useCommand";
import { showCommandsOf } from "../../navigation/commandsDialog";
import { useNavigation } from "../../navigation/place";
import { DisconnectProject } from "./DisconnectProject";
import { ImportButton } from "./ImportButton";
import { Worktrees } from "./Worktrees";

export function Projects(): ReactElement {
  const { go } = useNavigation();
  const { data } = useOverview();
  const connect = (
    <Button
      icon={Plus}
      disabledBecause={data?.demo && "Leave the demo first"}
      onClick={() => go({ dialog: "connect" })}
    >
      Connect a project…
    </Button>
  );
  return (
    <Section
      title="Projects"
      about="Watchbill sees the sessions in these folders and their worktrees."
      actions={connect}
    >
      <ul className="panel">
        {data?.projects.map((project) => (
          <OnHost key={project.id} of={project.id}>
            <ProjectRow project={project} />
          </OnHost>
        ))}
        {data?.projects.length === 0 && <li className="faint">None yet.</li>}
      </ul>
    </Section>
  );
}

function ProjectRow({ project }: { project: Project }): ReactElement {
  const demo = useOverview().data?.demo;
  const [asking, setAsking] = useState(false);
  const reconnect = useCommand(() => reconnectProject(project.id));
  const { disconnected } = project;
  const name = withHost(project.name, project.id);
  return (
    <li className="project-row" aria-label={name}>
      <header>
        <div className="spacer">
          <h3>
            <Verbatim text={project.name} /> <HostBadge of={project.id} />{" "}
            {!project.is_git && <Badge>Not a git repository</Badge>}{" "}
            {disconnected && <Badge icon={Unplug}>Disconnected</Badge>}
          </h3>
          <p className="faint">
            <Path path={project.root} />
          </p>
        </div>
        {project.is_git && !disconnected && (
          <Button
            icon={FlaskConical}
            aria-label={`Set-up and tests of ${name}`}
            onClick={() => showCommandsOf(project.id)}
          >
            Set-up and tests…
          </Button>
        )}
        <OpenMenu checkout={{ of: "project", id: project.id }} name={name} />
        {/* One button, so that focus stays where it is. */}
        <Button
          icon={disconnected ? Plug : Unplug}
          aria-label={disconnected ? `Connect again: ${name}` : `Disconnect ${name}`}
          disabledBecause={(demo && "Leave the demo first") || (reconnect.isPending && "Connecting")}
          onClick={() => (disconnected ? reconnect.mutate(undefined) : setAsking(true))}
        >
          {disconnected ? "Connect again" : "Disconnect…"}
        </Button>
      </header>
      {disconnected ? (
        <p className="faint">Nothing there is recorded or stopped. Its data is kept.</p>
      ) : (
        <Watched project={project} />
      )}
      <Failure error={reconnect.error} />
      <Worktrees project={project} />
      {asking && <DisconnectProject project={project} onClose={() => setAsking(false)} />}
    </li>
  );
}

function Watched({ project }: { project: Project }): ReactElement {
  const watch = useCommand((on: boolean) => setProjectWatchOnly(project.id, on));
  return (
    <>
      <Switch
        label="Watch only"
        description="Record everything, and stop nothing."
        checked={project.watch_only}
        onChange={watch.mutate}
      />
      <Failure error={watch.error} />
      <ImportButton project={project.id} />
    </>
  );
}
