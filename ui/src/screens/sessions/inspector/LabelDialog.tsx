import { type ReactElement, useState } from "react";
import { Button } from "../../../design/Button";
import { Dialog } from "../../../design/Dialog";
import { Failure } from "../../../design/Failure";
import { useCommand } from "../../../estate/useCommand";

interface LabelDialogProps {
  label: string;
  help: string;
  initial: string;
  save: (text: string) => Promise<unknown>;
  /** A way back to what it was before the owner chose. Saving an empty field takes it too. */
  reset?: { label: string; run: () => Promise<unknown> };
  onClose: () => void;
}

/** Edits one line of text, and closes only once the backend has taken it. */
export function LabelDialog({ label, help, initial, save, reset, onClose }: LabelDialogProps): ReactElement {
  const [text, setText] = useState(initial);
  const saving = useCommand((command: () => Promise<unknown>) => command());
  const submit = reset && !text.trim() ? reset.run : () => save(text);
  const footer = (
    <>
      {reset && (
        <span className="spacer">
          <Button onClick={() => saving.mutate(reset.run, { onSuccess: onClose })}>{reset.label}</Button>
        </span>
      )}
      <Button variant="quiet" onClick={onClose}>
        Cancel
      </Button>
      <Button type="submit" variant="primary" disabledBecause={saving.isPending && "Saving"}>
        Save
      </Button>
    </>
  );
  return (
    <Dialog
      title={`Change the ${label.toLowerCase()}`}
      about={help}
      footer={footer}
      onSubmit={() => saving.mutate(submit, { onSuccess: onClose })}
      onClose={onClose}
    >
      <input
        className="field"
        aria-label={label}
        placeholder={reset?.label}
        autoComplete="off"
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <Failure error={saving.error} />
    </Dialog>
  );
}
