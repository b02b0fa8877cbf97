import type { ReactElement } from "react";
import type { Launch } from "../../../bindings";
import { Mark } from "../../../design/Mark";
import { Verbatim } from "../../../design/Verbatim";
import { NOT_REACHABLE } from "../../../entities/host/reach";
import { LAUNCH_STATES, launchName } from "../../../entities/launch/states";
import { unreachableSince, useOutages, withHost } from "../../../estate/hosts";
import { useNavigation } from "../../../navigation/place";

interface LaunchTrayProps {
  launches: Launch[];
  open: string | undefined;
  onOpen: (launch: Launch) => void;
}

/** Launches are kept out of the graph, where they would pass for sessions. */
export function LaunchTray({ launches, open, onOpen }: LaunchTrayProps): ReactElement {
  const { projects } = useNavigation();
  const outages = useOutages();
  return (
    <section className="launch-tray" aria-label="Not started">
      {launches.map((launch) => (
        <button
          key={launch.id}
          type="button"
          aria-current={launch.id === open}
          onClick={() => onOpen(launch)}
        >
          <Mark look={unreachableSince(outages, launch.id) ? NOT_REACHABLE : LAUNCH_STATES[launch.state]} />
          <span className="truncate">
            <Verbatim
              text={withHost(
                `${launchName(launch)} in ${projects.find(({ id }) => id === launch.project)?.name}`,
                launch.id,
              )}
            />
          </span>
        </button>
      ))}
    </section>
  );
}
