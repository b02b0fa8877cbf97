import { Folder, SquareTerminal } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import type { Project } from "../../bindings";
import { Button } from "../../design/Button";
import { CommandLine } from "../../design/CommandLine";
import { EmptyState } from "../../design/EmptyState";
import { Notice } from "../../design/Notice";
import { Verbatim } from "../../design/Verbatim";
import { TrustStep } from "../../entities/harness/HarnessChanges";
import { NOT_REACHABLE } from "../../entities/host/reach";
import { hostList } from "../../entities/host/words";
import { readyHarness, useHarnesses } from "../../estate/harnesses";
import { hostOf, useOutages, withHost } from "../../estate/hosts";
import { useOverview } from "../../estate/projects";
import { useNavigation } from "../../navigation/place";

function shellQuoted(path: string): string {
  return /^[\w/.-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
}

/** The command that starts an agent in a project, and what a harness still needs of the owner. */
function useFirstSteps(project: Project | undefined): [string | undefined, ReactNode] {
  const harnesses = useHarnesses(hostOf(project?.id)).data;
  const first = harnesses?.find(({ harness }) => harness === readyHarness(harnesses));
  return [
    project && first && `cd ${shellQuoted(project.root)} && ${first.program}`,
    harnesses?.map(({ harness, trust_step }) => trust_step && <TrustStep key={harness} step={trust_step} />),
  ];
}

/** A host that can't be reached may have sessions, so its silence is not taken for none. */
export function NoSessions(): ReactElement {
  const { place, go, projects } = useNavigation();
  const silent = useOutages()
    .map(({ host }) => host)
    .filter((host) => place.project === null || host === hostOf(place.project));
  const isDemo = useOverview().data?.demo;
  const project = projects.find(({ id }) => !silent.includes(hostOf(id) ?? ""));
  if (!project && silent.length > 0) {
    return (
      <EmptyState icon={NOT_REACHABLE.icon} title={`No word from ${hostList(silent)}`}>
        <p>Sessions there show here once it answers.</p>
      </EmptyState>
    );
  }
  if (!project && !isDemo) {
    return (
      <EmptyState icon={Folder} title="No project yet">
        <p>Connect a folder on this machine or on one of your hosts.</p>
        <Button onClick={() => go({ dialog: "connect" })}>Connect a project…</Button>
      </EmptyState>
    );
  }
  return (
    <EmptyState
      icon={SquareTerminal}
      title={silent.length > 0 ? "Nobody in reach is on watch" : "Nobody is on watch"}
    >
      <HowToStart project={project} />
    </EmptyState>
  );
}

function HowToStart({ project }: { project: Project | undefined }): ReactElement {
  const [command, trustSteps] = useFirstSteps(project);
  return (
    <>
      <p>
        Press New session, or start an agent in {withHost("your own terminal", project?.id ?? "")}, inside a
        connected project. It appears here as soon as it reports in.
      </p>
      {command && <CommandLine command={command} />}
      {trustSteps}
    </>
  );
}

export function OnlyHistory({ project }: { project: Project | undefined }): ReactElement {
  const [command, trustSteps] = useFirstSteps(project);
  return (
    <div className="banners">
      <Notice tone="neutral" icon={SquareTerminal}>
        <strong>These are past sessions.</strong> For a live one, press New session, or start an agent in{" "}
        {withHost("your own terminal", project?.id ?? "")}
        {command ? (
          <>
            :{" "}
            <code>
              <Verbatim text={command} />
            </code>
          </>
        ) : (
          "."
        )}
      </Notice>
      {trustSteps}
    </div>
  );
}
