import { Check, CircleAlert, Hourglass, Plug, Unplug } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Connection, HarnessFacts } from "../../bindings";
import { Badge } from "../../design/Badge";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import type { Look } from "../../design/look";
import { Notice } from "../../design/Notice";
import { Verbatim } from "../../design/Verbatim";
import { Diff } from "../../entities/Diff";
import { HarnessChanges, RestartStep, TrustStep } from "../../entities/harness/HarnessChanges";
import {
  connectHarness,
  disconnectHarness,
  useHarnessPlan,
  useHarnessVersion,
  useRemovalPlan,
} from "../../estate/harnesses";
import { RefusalError } from "../../estate/refusal";
import { useCommand } from "../../estate/useCommand";

const CONNECTIONS: Record<Connection["state"], Look> = {
  absent: { label: "Not connected", icon: Unplug, tone: "neutral" },
  broken: { label: "Needs mending", icon: CircleAlert, tone: "danger" },
  installed: { label: "Waiting for its first hook", icon: Hourglass, tone: "accent" },
  connected: { label: "Connected", icon: Check, tone: "good" },
};

export function HarnessRow({
  facts,
  host,
  onChanged,
}: {
  facts: HarnessFacts;
  host: string | null;
  onChanged: () => void;
}): ReactElement {
  const { harness, name, connection, trust_step } = facts;
  const { label, icon, tone } = CONNECTIONS[connection.state];
  const version = useHarnessVersion(harness, host);
  const [asking, setAsking] = useState<"connect" | "disconnect" | null>(null);
  const change = useCommand((act: "connect" | "disconnect") =>
    act === "connect" ? connectHarness(harness, host) : disconnectHarness(harness, host),
  );
  const confirm = (): void => {
    if (asking) change.mutate(asking, { onSuccess: () => setAsking(null), onSettled: onChanged });
  };
  const answers = { host, onCancel: () => setAsking(null), onConfirm: confirm, isBusy: change.isPending };

  return (
    <article className="harness" aria-label={name}>
      <header>
        <h3>{name}</h3>
        <span className="faint spacer truncate">
          {version.data ? (
            <code>
              <Verbatim text={version.data} />
            </code>
          ) : version.isPending ? (
            "Asking for its version"
          ) : (
            "Version unknown: it is not on PATH, or does not say"
          )}
        </span>
        <Badge tone={tone} icon={icon}>
          {label}
        </Badge>
        {(connection.state === "absent" || connection.state === "broken") && (
          <Button
            icon={Plug}
            data-press={`connection Connect ${name}…`}
            aria-label={`Connect ${name}…`}
            onClick={() => setAsking("connect")}
          >
            Connect…
          </Button>
        )}
        {connection.state !== "absent" && (
          <Button
            icon={Unplug}
            data-press={`connection Disconnect ${name}…`}
            aria-label={`Disconnect ${name}…`}
            onClick={() => setAsking("disconnect")}
          >
            Disconnect…
          </Button>
        )}
      </header>
      {!asking && connection.state === "broken" && <Failure error={new RefusalError(connection.problem)} />}
      {!asking && trust_step && <TrustStep step={trust_step} />}
      {!asking && change.isSuccess && change.variables === "connect" && <RestartStep />}
      {asking === "connect" && <Connecting facts={facts} {...answers} />}
      {asking === "disconnect" && <Disconnecting facts={facts} {...answers} />}
      {asking && <Failure error={change.variables === asking ? change.error : null} />}
    </article>
  );
}

interface QuestionProps {
  facts: HarnessFacts;
  host: string | null;
  isBusy: boolean;
  onCancel: () => void;
  onConfirm: () => void;
}

function Connecting({
  facts: { harness, name },
  host,
  isBusy,
  onCancel,
  onConfirm,
}: QuestionProps): ReactElement {
  const { data: plan, error } = useHarnessPlan(harness, host);
  const problem = plan?.problem ? new RefusalError(plan.problem) : error;
  const obstacle = (problem && "Its settings need mending first") || (!plan && "Reading its settings");
  return (
    <>
      <Failure error={problem} />
      {plan && <HarnessChanges plans={[plan]} />}
      <footer>
        <p className="spacer faint">
          {plan?.changes.length === 0 && !problem && "Nothing to change in its settings."}
        </p>
        <Button variant="quiet" onClick={onCancel}>
          Cancel
        </Button>
        <Button variant="primary" disabledBecause={obstacle || (isBusy && "Connecting")} onClick={onConfirm}>
          Connect {name}
        </Button>
      </footer>
    </>
  );
}

function Disconnecting({
  facts: { harness, name },
  host,
  isBusy,
  onCancel,
  onConfirm,
}: QuestionProps): ReactElement {
  const { data: changes, error } = useRemovalPlan(harness, host);
  const actions = (
    <>
      <Button variant="quiet" onClick={onCancel}>
        Cancel
      </Button>
      <Button variant="danger" disabledBecause={isBusy && "Disconnecting"} onClick={onConfirm}>
        Disconnect {name}
      </Button>
    </>
  );
  return (
    <>
      <Notice tone="attention" icon={Unplug} actions={actions}>
        <strong>None of its sessions will be seen or stopped, in any project.</strong> One that is running may
        keep its hooks until you restart it. Your other settings and all records are kept.
      </Notice>
      <Failure error={error} />
      {changes?.map(({ path, diff }) => (
        <Diff key={path} path={path} diff={diff} />
      ))}
    </>
  );
}
