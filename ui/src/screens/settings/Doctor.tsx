import { RotateCw, Wrench } from "lucide-react";
import type { ReactElement } from "react";
import type { Project } from "../../bindings";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { Section } from "../../design/Section";
import { repairEstate, useDoctor } from "../../estate/checkups";
import { useCommand } from "../../estate/useCommand";
import { Findings } from "./Findings";

/** With no project it needs no database, so it can say what is wrong with one that does not open. */
export function Doctor({ project, host }: { project: Project | null; host: string | null }): ReactElement {
  const folder = project?.root ?? null;
  const run = useDoctor(folder, host);
  const repair = useCommand(() => repairEstate(host));
  const obstacle = (repair.isPending && "Repairing") || (run.isFetching && "Doctor is running");
  const actions = (
    <>
      {(project || host) && (
        <Button
          icon={Wrench}
          data-show="repair"
          variant={run.data?.ok === false ? "primary" : "plain"}
          title="Installs the hooks again, and rebuilds the readable copies"
          disabledBecause={obstacle}
          onClick={() => repair.mutate(undefined, { onSettled: () => run.refetch() })}
        >
          Repair
        </Button>
      )}
      <Button icon={RotateCw} data-press="doctor" disabledBecause={obstacle} onClick={() => run.refetch()}>
        Run doctor
      </Button>
    </>
  );
  return (
    <Section title="Doctor" about="Is the installation sound?" actions={actions}>
      <Failure error={repair.error} />
      <Findings run={run} doing="Asking the hooks, and checking the database" />
    </Section>
  );
}
