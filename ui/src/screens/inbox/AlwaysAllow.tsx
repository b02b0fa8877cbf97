import { type ReactElement, useState } from "react";
import type { Approval, Permit } from "../../bindings";
import { Button } from "../../design/Button";
import { Confirm } from "../../design/Confirm";
import { Fact, Facts } from "../../design/Facts";
import { Verbatim } from "../../design/Verbatim";
import { PermitLine } from "../../entities/PermitLine";
import { approveAlways } from "../../estate/grants";
import { useOverview } from "../../estate/projects";

/** Offers a standing grant, where the request can have one. */
export function AlwaysAllow({ approval }: { approval: Approval }): ReactElement | null {
  // The dialog keeps what it opened with, so that a changed request can't widen the grant under the pointer.
  const [shown, setShown] = useState<Permit[]>();
  if (!approval.permits?.length) return null;
  return (
    <>
      <Button variant="quiet" onClick={() => setShown(approval.permits)}>
        Always allow…
      </Button>
      {shown && <GrantDialog approval={approval} permits={shown} onClose={() => setShown(undefined)} />}
    </>
  );
}

interface GrantDialogProps {
  approval: Approval;
  permits: Permit[];
  onClose: () => void;
}

function GrantDialog({
  approval: { id, digest, project },
  permits,
  onClose,
}: GrantDialogProps): ReactElement {
  const name = useOverview().data?.projects.find((it) => it.id === project)?.name;
  return (
    <Confirm
      title="Always allow this?"
      confirm="Approve and always allow"
      danger
      command={() => approveAlways(id, digest, permits)}
      onClose={onClose}
    >
      <Facts>
        <Fact label="Allows">
          {permits.map((permit) => (
            <PermitLine key={permit.rule} permit={permit} />
          ))}
        </Fact>
        <Fact label="For">
          Every session in <Verbatim text={name ?? "this project"} />, until you revoke it in Settings.
        </Fact>
        <Fact label="Still asked">Any other branch, target or rule, and whatever can’t be worked out.</Fact>
        <Fact label="Each use">Is kept in the history, with whatever Watchbill saves for Undo.</Fact>
      </Facts>
    </Confirm>
  );
}
