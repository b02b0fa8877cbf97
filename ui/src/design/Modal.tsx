import * as Dialog from "@radix-ui/react-dialog";
import { type ReactElement, type ReactNode, useState } from "react";
import { DisabledBecause } from "./disabled";
import { returnFocus } from "./focus";
import "./Modal.css";

interface ModalProps {
  /** The dialog's accessible name. */
  label: string;
  onClose: () => void;
  children: ReactNode;
}

/** A dialog that is open for as long as it is rendered. */
export function Modal({ label, onClose, children }: ModalProps): ReactElement {
  // Radix gives the focus back only to a trigger of its own.
  const [opener] = useState(document.activeElement);
  const refocus = (): void => {
    if (document.activeElement === document.body) returnFocus(opener);
  };
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="modal-scrim" />
        <Dialog.Content className="modal" aria-describedby={undefined} onCloseAutoFocus={refocus}>
          <Dialog.Title className="visually-hidden">{label}</Dialog.Title>
          {/* A dialog can always be left. */}
          <DisabledBecause value={false}>{children}</DisabledBecause>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
