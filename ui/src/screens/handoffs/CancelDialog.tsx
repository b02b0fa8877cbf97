import type { ReactElement } from "react";
import { commands, type Handoff } from "../../bindings";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { Modal } from "../../design/Modal";
import { useCommand } from "../../estate/useCommand";

interface CancelDialogProps {
  handoff: Handoff;
  label: string;
  onClose: () => void;
}

export function CancelDialog({ handoff, label, onClose }: CancelDialogProps): ReactElement {
  const cancel = useCommand(commands.cancelHandoff);
  return (
    <Modal label={label} onClose={onClose}>
      <div className="handoff-cancel">
        <h2>{label}?</h2>
        <p>
          {handoff.steps.approved &&
            "The work stays with its source, which can write again. A successor that has started becomes an ordinary session. "}
          This handoff can still be read and exported. A new draft starts without your words.
        </p>
        <Failure error={cancel.error} />
        <footer>
          <Button variant="quiet" onClick={onClose}>
            Keep it
          </Button>
          <Button
            variant="danger"
            disabledBecause={cancel.isPending && "Cancelling"}
            onClick={() => cancel.mutate(handoff.id, { onSuccess: onClose })}
          >
            {label}
          </Button>
        </footer>
      </div>
    </Modal>
  );
}
