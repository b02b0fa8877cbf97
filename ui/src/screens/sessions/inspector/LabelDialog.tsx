import { type ReactElement, useId, useState } from "react";
import { Button } from "../../../design/Button";
import { Failure } from "../../../design/Failure";
import { Modal } from "../../../design/Modal";
import type { Reply } from "../../../estate/refusal";
import { useCommand } from "../../../estate/useCommand";

interface LabelDialogProps {
  label: string;
  help: string;
  initial: string;
  save: (text: string) => Promise<Reply<unknown>>;
  onClose: () => void;
}

/** Edits one line of text, and closes only once the backend has taken it. */
export function LabelDialog({ label, help, initial, save, onClose }: LabelDialogProps): ReactElement {
  const id = useId();
  const [text, setText] = useState(initial);
  const saving = useCommand(save);
  return (
    <Modal label={`Change the ${label.toLowerCase()}`} onClose={onClose}>
      <form
        className="label-dialog"
        onSubmit={(event) => {
          event.preventDefault();
          saving.mutate(text, { onSuccess: onClose });
        }}
      >
        <label htmlFor={id}>{label}</label>
        <input
          id={id}
          className="field"
          autoComplete="off"
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <p className="faint">{help}</p>
        <Failure error={saving.error} />
        <div>
          <Button variant="quiet" onClick={onClose}>
            Cancel
          </Button>
          <Button type="submit" variant="primary" disabledBecause={saving.isPending && "Saving"}>
            Save
          </Button>
        </div>
      </form>
    </Modal>
  );
}
