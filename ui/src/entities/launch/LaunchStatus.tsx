import type { ReactElement } from "react";
import type { Launch, LaunchState } from "../../bindings";
import { Ago } from "../../design/Ago";
import { Button } from "../../design/Button";
import { CommandLine } from "../../design/CommandLine";
import { CopyButton } from "../../design/CopyButton";
import { Failure } from "../../design/Failure";
import { Mark } from "../../design/Mark";
import { Verbatim } from "../../design/Verbatim";
import { harnessName } from "../../estate/harnesses";
import { useUnreachableSince } from "../../estate/hosts";
import { dismissLaunch } from "../../estate/launches";
import { useCommand } from "../../estate/useCommand";
import { HostBadge } from "../host/HostBadge";
import { OnHost } from "../host/OnHost";
import { notReachable } from "../host/reach";
import { Path } from "../Path";
import { LiveTerminal } from "../terminal/LiveTerminal";
import { LAUNCH_STATES } from "./states";
import "./launch.css";

const MEANINGS: Partial<Record<LaunchState, string>> = {
  STARTING: "It counts as started once it has reported in.",
  WAITING:
    "It is running, but has not reported in. Answer its dialog here, or if it shows none, send it a prompt.",
};

/** Where a launch stands, and what the owner can do about it. */
export function LaunchStatus({ launch }: { launch: Launch }): ReactElement {
  const { id, state, detail, command } = launch;
  const dismiss = useCommand(() => dismissLaunch(id));
  const [why, ...lastWords] = (detail ?? "").split("\n");
  const since = useUnreachableSince(id);
  return (
    <OnHost of={id}>
      <section className="launch-status" aria-label="Launch" data-state={state}>
        <header>
          <span role="status">
            <Mark look={since ? notReachable(since) : LAUNCH_STATES[state]} title={state} />
          </span>
          <span className="truncate spacer faint">
            {harnessName(launch.harness)} in <Path path={launch.checkout} /> · <Ago at={launch.at} />
          </span>
          <HostBadge of={id} />
          {state !== "STARTED" && state !== "CANCELLED" && (
            <Button disabledBecause={dismiss.isPending && "One moment"} onClick={() => dismiss.mutate()}>
              {state === "FAILED" ? "Dismiss" : "Cancel launch"}
            </Button>
          )}
        </header>
        <Failure error={dismiss.error} />
        <p>{MEANINGS[state] ?? <Verbatim text={why ?? ""} />}</p>
        {state === "WAITING" && (
          <>
            <LiveTerminal launch={id} />
            <details>
              <summary>Its screen, as text</summary>
              <Screen text={detail || "Nothing yet."} />
            </details>
          </>
        )}
        {state === "FAILED" && lastWords.some(Boolean) && <Screen text={lastWords.join("\n")} />}
        {command && (
          <>
            <CommandLine command={command} />
            <div>
              <CopyButton label="Copy the command" text={command} />
            </div>
          </>
        )}
      </section>
    </OnHost>
  );
}

function Screen({ text }: { text: string }): ReactElement {
  return (
    <pre className="well">
      <Verbatim text={text} />
    </pre>
  );
}
