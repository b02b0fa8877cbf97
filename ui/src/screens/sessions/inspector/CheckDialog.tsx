import type { ReactElement } from "react";
import { Ago } from "../../../design/Ago";
import { CommandLine } from "../../../design/CommandLine";
import { Fact, Facts } from "../../../design/Facts";
import { Failure } from "../../../design/Failure";
import { Mark } from "../../../design/Mark";
import { Passage, Reading } from "../../../design/Reading";
import { Verbatim } from "../../../design/Verbatim";
import { CHECKS } from "../../../entities/session/vitals";
import { useCheckRun } from "../../../estate/sessions";

interface CheckDialogProps {
  session: string;
  name: string;
  onClose: () => void;
}

export function CheckDialog({ session, name, onClose }: CheckDialogProps): ReactElement {
  const { data: run, error } = useCheckRun(session, name);
  return (
    <Reading title={`Check: ${name}`} onClose={onClose}>
      <Failure error={error} />
      {run === null && <p className="faint">It has not finished a run in this checkout yet.</p>}
      {run && (
        <>
          <CommandLine command={run.command} />
          <Facts>
            <Fact label="Result">
              <Mark look={CHECKS[run.result.state]} />
              <Verbatim text={run.result.why} />
            </Fact>
            <Fact label="Last run here">
              <Ago at={run.at} />
            </Fact>
          </Facts>
          <Passage title="Output" text={run.output} otherwise="It printed nothing." />
        </>
      )}
    </Reading>
  );
}
