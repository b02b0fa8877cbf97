import { useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import type { ReactElement } from "react";
import { type Checkup, commands } from "../../bindings";
import { Button } from "../../design/Button";
import { Section } from "../../design/Section";
import { type Reply, unwrap } from "../../estate/refusal";
import { Findings } from "./Findings";

export function Eval({ project }: { project: string }): ReactElement {
  return (
    <Trial
      name="Eval"
      project={project}
      about="Are the packet’s claims true?"
      doing="Holding each claim against the repository"
      command={() => commands.evaluate(project)}
    />
  );
}

export function Drill(): ReactElement {
  return (
    <Trial
      name="Drill"
      about="Does work survive a kill? It is tried with a scripted session, in a scratch project."
      doing="Killing a scripted session, and starting its successor"
      command={commands.drill}
    />
  );
}

interface TrialProps {
  name: string;
  project?: string;
  about: string;
  doing: string;
  command: () => Promise<Reply<Checkup>>;
}

/** A checkup that runs only when asked. It is a query so that it goes on, and is still there, after a look elsewhere. */
function Trial({ name, project, about, doing, command }: TrialProps): ReactElement {
  const run = useQuery({
    queryKey: ["trial", name, project],
    queryFn: () => unwrap(command()),
    enabled: false,
  });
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
