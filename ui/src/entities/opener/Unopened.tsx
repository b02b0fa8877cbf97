import type { ReactElement } from "react";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { Modal } from "../../design/Modal";
import "./opener.css";

/** A dialog, since the buttons that open things sit in rows with no room for an error. */
export function Unopened({ error, onClose }: { error: Error; onClose: () => void }): ReactElement {
  return (
    <Modal label="It did not open" onClose={onClose}>
      <div className="unopened">
        <Failure error={error} />
        <Button onClick={onClose}>Close</Button>
      </div>
    </Modal>
  );
}
