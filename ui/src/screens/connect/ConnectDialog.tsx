import { X } from "lucide-react";
import type { ReactElement } from "react";
import { Button } from "../../design/Button";
import { Modal } from "../../design/Modal";
import { useNavigation } from "../../navigation/place";
import { ConnectForm } from "./ConnectForm";

export function ConnectDialog(): ReactElement {
  const { go } = useNavigation();
  const close = (): void => go({ dialog: null });
  return (
    <Modal label="Connect a project" onClose={close}>
      <div className="connect-dialog">
        <p className="connect-dialog-title" aria-hidden>
          Connect a project
        </p>
        <ConnectForm
          onConnected={({ id }) => go({ dialog: null, screen: "Sessions", project: id, session: null })}
        />
        <Button variant="quiet" icon={X} aria-label="Close" onClick={close} />
      </div>
    </Modal>
  );
}
