import type { ReactElement } from "react";
import type { Handoff } from "../../bindings";
import { Confirm } from "../../design/Confirm";
import { cancelHandoff } from "../../estate/handoffEdits";

interface CancelDialogProps {
  handoff: Handoff;
  label: string;
  onClose: () => void;
}

export function CancelDialog({ handoff, label, onClose }: CancelDialogProps): ReactElement {
  return (
    <Confirm
      title={`${label}?`}
      confirm={label}
      decline="Keep it"
      danger
      command={() => cancelHandoff(handoff.id)}
      onClose={onClose}
    >
      <p>
        {handoff.steps.approved &&
          "The work stays with its source, which can write again. A successor that has started becomes an ordinary session. "}
        This handoff can still be read, exported, and reopened with your words and ticks.
      </p>
    </Confirm>
  );
}
