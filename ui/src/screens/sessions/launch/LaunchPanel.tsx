import { X } from "lucide-react";
import type { ReactElement } from "react";
import type { Launch } from "../../../bindings";
import { Button } from "../../../design/Button";
import { usePanelFocus } from "../../../design/focus";
import { useEscape } from "../../../design/useEscape";
import { Verbatim } from "../../../design/Verbatim";
import { LaunchStatus } from "../../../entities/launch/LaunchStatus";
import { launchName } from "../../../entities/launch/states";

/** Stands where the inspector will, once there is a session to inspect. */
export function LaunchPanel({ launch, onClose }: { launch: Launch; onClose: () => void }): ReactElement {
  useEscape(onClose);
  const panel = usePanelFocus(launch.id);
  return (
    <aside ref={panel} className="inspector" aria-label="Launch inspector" data-wide>
      <header className="inspector-title">
        <h2 className="truncate spacer">
          <Verbatim text={launchName(launch)} />
        </h2>
        <Button variant="quiet" icon={X} aria-label="Close the inspector" onClick={onClose} />
      </header>
      <div className="launch-panel">
        <LaunchStatus key={launch.id} launch={launch} />
      </div>
    </aside>
  );
}
