import { X } from "lucide-react";
import { type ReactElement, useState } from "react";
import { Button } from "../../design/Button";
import { Modal } from "../../design/Modal";
import { HostChooser } from "../../entities/host/HostChooser";
import { hostOf } from "../../estate/hosts";
import { useNavigation } from "../../navigation/place";
import { ConnectForm } from "./ConnectForm";

export function ConnectDialog(): ReactElement {
  const { go, place } = useNavigation();
  const [host, setHost] = useState(hostOf(place.project));
  const close = (): void => go({ dialog: null });
  return (
    <Modal label="Connect a project" onClose={close}>
      <div className="connect-dialog">
        <p className="connect-dialog-title" aria-hidden>
          Connect a project
        </p>
        <HostChooser host={host} onChoose={setHost} />
        <ConnectForm
          key={host}
          host={host}
          onConnected={({ id }) => go({ dialog: null, screen: "Sessions", project: id, session: null })}
        />
        <Button variant="quiet" icon={X} aria-label="Close" onClick={close} />
      </div>
    </Modal>
  );
}
