import { Pencil, Plus, Trash2 } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { HostView } from "../../bindings";
import { Button } from "../../design/Button";
import { Confirm } from "../../design/Confirm";
import { Failure } from "../../design/Failure";
import { Mark } from "../../design/Mark";
import { Section } from "../../design/Section";
import { plural } from "../../design/text/plural";
import { Verbatim } from "../../design/Verbatim";
import { RetryButton } from "../../entities/host/RetryButton";
import { commandOf, lookOfHost } from "../../entities/host/states";
import { hostOf, removeHost, useHosts, useHostsError } from "../../estate/hosts";
import { useOverview } from "../../estate/projects";
import { RefusalError } from "../../estate/refusal";
import { showHostDialog } from "../../navigation/hostDialog";

export function Hosts(): ReactElement {
  const hosts = useHosts();
  const add = (
    <Button icon={Plus} onClick={() => showHostDialog({ to: "add" })}>
      Add a host…
    </Button>
  );
  return (
    <Section
      title="Hosts"
      about="Other machines and containers. Each keeps its own records, and enforces its own rules."
      actions={add}
    >
      <Failure error={useHostsError()} />
      <ul className="panel">
        {hosts.map((view) => (
          <HostRow key={view.host.name} view={view} />
        ))}
        {hosts.length === 0 && (
          <li className="faint">
            None yet. Add one from your ssh config, and its sessions show beside this machine’s.
          </li>
        )}
      </ul>
    </Section>
  );
}

function HostRow({ view }: { view: HostView }): ReactElement {
  const { host, state, problem } = view;
  const { name } = host;
  const projects = useOverview().data?.projects.filter(({ id }) => hostOf(id) === name).length ?? 0;
  const [isRemoving, setRemoving] = useState(false);
  const setUp = (): void => showHostDialog({ to: "set up", name });
  return (
    <li className="project-row" aria-label={name}>
      <header>
        <div className="spacer">
          <div className="host-row-name">
            <h3>{name}</h3>
            <Mark look={lookOfHost(view)} />
          </div>
          <p className="faint">
            <code>
              <Verbatim text={commandOf(host.reach)} />
            </code>
            {view.home && ` · ${plural(projects, "project")}`}
          </p>
        </div>
        {state.is === "connected" && <Button onClick={setUp}>Connect a project…</Button>}
        {state.is === "needs_program" && (
          <Button onClick={setUp}>{state.found ? "Upgrade…" : "Install…"}</Button>
        )}
        {problem && <RetryButton hosts={[view]} />}
        <Button
          variant="quiet"
          icon={Pencil}
          aria-label={`Edit ${name}`}
          onClick={() => showHostDialog({ to: "edit", host })}
        />
        <Button
          variant="quiet"
          icon={Trash2}
          aria-label={`Remove ${name}`}
          onClick={() => setRemoving(true)}
        />
      </header>
      <Failure error={problem && new RefusalError(problem)} />
      {isRemoving && (
        <Confirm
          title={`Remove ${name}?`}
          about="Its projects leave this window. Nothing there changes: its sessions, queues and hooks go on, and its held commands behave as when the window is closed. To take its hooks out, run watchbill uninstall there."
          confirm="Remove host"
          danger
          command={() => removeHost(name)}
          onClose={() => setRemoving(false)}
        />
      )}
    </li>
  );
}
