import { Play } from "lucide-react";
import type { ReactElement } from "react";
import { Button } from "../../design/Button";
import { Section } from "../../design/Section";
import { useTrial } from "../../estate/checkups";
import { Findings } from "./Findings";

export function Eval({ project }: { project: string }): ReactElement {
  return (
    <Trial
      name="Eval"
      project={project}
      about="Are the packet’s claims true?"
      doing="Holding each claim against the repository"
    />
  );
}

export function Drill(): ReactElement {
  return (
    <Trial
      name="Drill"
      about="Does work survive a kill? It is tried with a scripted session, in a scratch project."
      doing="Killing a scripted session, and starting its successor"
    />
  );
}

interface TrialProps {
  name: string;
  project?: string;
  about: string;
  doing: string;
}

function Trial({ name, project, about, doing }: TrialProps): ReactElement {
  const run = useTrial(project);
  const start = (
    <Button
      icon={Play}
      data-press={`trial ${name}`}
      disabledBecause={run.isFetching && `${name} is running`}
      onClick={() => run.refetch()}
    >
      Run {name.toLowerCase()}
    </Button>
  );
  return (
    <Section title={name} about={about} actions={start}>
      <Findings run={run} doing={doing} />
    </Section>
  );
}
