import { TriangleAlert } from "lucide-react";
import type { ReactElement } from "react";
import type { Handoff } from "../../bindings";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { Notice } from "../../design/Notice";
import { Verbatim } from "../../design/Verbatim";
import { LaunchStatus } from "../../entities/launch/LaunchStatus";
import { approveMove, chooseSuccessor } from "../../estate/handoffEdits";
import { successorEnd } from "../../estate/handoffs";
import { useLaunches } from "../../estate/launches";
import { useCommand } from "../../estate/useCommand";
import { SuccessorChoice, useClearCommand, useHeir } from "./SuccessorChoice";

/** Why a rotation has no successor yet, and what the owner can do about it. */
export function AwaitedSuccessor({ handoff }: { handoff: Handoff }): ReactElement {
  const moving = handoff.problem ? undefined : successorEnd(handoff);
  const launch = useLaunches().data?.find((it) => it.id === handoff.launch || it.handoff === moving);
  const clear = useClearCommand(handoff);
  if (launch) return <LaunchStatus key={launch.id} launch={launch} />;
  if (handoff.launch || moving) return <p>Waiting for it to report in.</p>;
  return (
    <>
      {handoff.problem ? (
        <Notice tone="attention" icon={TriangleAlert}>
          <strong>The rotation has stalled.</strong>
          <p className="rotation-problem">
            <Verbatim text={handoff.problem} />
          </p>
          Its source can’t write meanwhile. Cancel the rotation to give the work back.
        </Notice>
      ) : (
        <p>
          Type <code>{clear}</code> in the source’s terminal. The session that follows gets the handoff. If it
          does not report in, send it a prompt.
        </p>
      )}
      <ChooseAgain handoff={handoff} />
    </>
  );
}

function ChooseAgain({ handoff }: { handoff: Handoff }): ReactElement {
  const [heir, setHeir] = useHeir(handoff);
  const choose = useCommand(async () => {
    const { id, markdown } = handoff;
    if (heir.by === "launch" && heir.to) await approveMove(id, markdown, heir.to, heir.harness, heir.model);
    else await chooseSuccessor(id, heir);
  });
  return (
    <>
      <SuccessorChoice handoff={handoff} heir={heir} onChange={setHeir} />
      <Button
        variant={handoff.problem ? "primary" : "plain"}
        disabledBecause={choose.isPending && "Your choice is on its way"}
        onClick={({ detail: clicks }) => clicks > 1 || choose.mutate()}
      >
        Choose another successor
      </Button>
      <Failure error={choose.error} />
    </>
  );
}
