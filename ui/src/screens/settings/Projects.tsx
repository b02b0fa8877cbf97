import { Plus } from "lucide-react";
import type { ReactElement } from "react";
import { commands, type Project } from "../../bindings";
import { Badge } from "../../design/Badge";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { Path } from "../../design/Path";
import { Section } from "../../design/Section";
import { Switch } from "../../design/Switch";
import { Verbatim } from "../../design/Verbatim";
import { useOverview } from "../../estate/queries";
import { useCommand } from "../../estate/useCommand";
import { useNavigation } from "../../shell/place";
import { ImportButton } from "../connect/ImportButton";
import { SharingSwitch } from "../connect/SharingSwitch";
import { OpenMenu } from "../opener/OpenMenu";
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
          <ProjectRow key={project.id} project={project} />
        ))}
      </ul>
    </Section>
  );
}

function ProjectRow({ project }: { project: Project }): ReactElement {
  const watch = useCommand((on: boolean) => commands.setProjectWatchOnly(project.id, on));
  const share = useCommand((on: boolean) => commands.setSharesFiles(project.id, on));
  return (
    <li className="project-row" aria-label={project.name}>
      <header>
        <div className="spacer">
          <h3>
            <Verbatim text={project.name} /> {!project.is_git && <Badge>Not a git repository</Badge>}
          </h3>
          <p className="faint">
            <Path path={project.root} />
          </p>
        </div>
        <OpenMenu checkout={{ of: "project", id: project.id }} name={project.name} />
      </header>
      <Switch
        label="Watch only"
        description="Record everything, and stop nothing."
        checked={project.watch_only}
        onChange={watch.mutate}
      />
      <SharingSwitch checked={project.shares_files} onChange={share.mutate} />
      <Failure error={watch.error ?? share.error} />
      <ImportButton project={project.id} />
      {project.is_git && <Worktrees project={project.id} />}
    </li>
  );
}
