import type { FormEvent, ReactElement, ReactNode } from "react";
import { Modal } from "./Modal";
import { Verbatim } from "./Verbatim";
import "./Dialog.css";

export interface DialogProps {
  title: string;
  /** A line or two under the title. */
  about?: string;
  /** The buttons, with the main one last. They stay in view while the rest scrolls. */
  footer: ReactNode;
  /** Called for a submit button, and for Enter in a one-line field. */
  onSubmit?: () => void;
  onClose: () => void;
  children?: ReactNode;
}

export function Dialog({ title, about, footer, onSubmit, onClose, children }: DialogProps): ReactElement {
  function submit(event: FormEvent): void {
    event.preventDefault();
    // React passes the event through the portal, to any form around the button that opened this.
    event.stopPropagation();
    onSubmit?.();
  }
  return (
    <Modal label={title} onClose={onClose}>
      <form className="dialog" onSubmit={submit}>
        <div className="dialog-body">
          <div>
            <p className="dialog-title" aria-hidden>
              <Verbatim text={title} />
            </p>
            {about && <p className="faint">{about}</p>}
          </div>
          {children}
        </div>
        <div className="dialog-buttons">{footer}</div>
      </form>
    </Modal>
  );
}
