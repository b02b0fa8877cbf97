import { Check, Circle, CircleDot, Pencil, Trash2, X } from "lucide-react";
import type { ReactElement } from "react";
import type { HostState, HostView } from "../../bindings";
import { Button } from "../../design/Button";
import { Fact, Facts } from "../../design/Facts";
import { Failure } from "../../design/Failure";
import { Mark } from "../../design/Mark";
import { Modal } from "../../design/Modal";
import { plural } from "../../design/text/plural";
import { Verbatim } from "../../design/Verbatim";
import { Working } from "../../design/Working";
import { LoginQuestion } from "../../entities/host/LoginQuestion";
import { RetryButton } from "../../entities/host/RetryButton";
import { hostOf, installOnHost, removeHost, useHosts } from "../../estate/hosts";
import { useOverview } from "../../estate/projects";
import { RefusalError } from "../../estate/refusal";
import { useCommand } from "../../estate/useCommand";
import { showHostDialog } from "../../navigation/hostDialog";
import { useNavigation } from "../../navigation/place";
import { ConnectForm } from "./ConnectForm";
import "./hosts.css";

const STEPS = ["Log in", "Check its Watchbill", "Connect a project"];
const STEP_OF: Partial<Record<HostState["is"], number>> = { needs_program: 1, installing: 1, connected: 2 };
const close = (): void => showHostDialog(null);

/** Follows a host from its login to its first project. Closing it stops nothing: a banner takes over. */
export function HostSetUp({ name }: { name: string }): ReactElement | null {
  const view = useHosts().find(({ host }) => host.name === name);
  const projects = useOverview().data?.projects.filter(({ id }) => hostOf(id) === name).length ?? 0;
  const { go } = useNavigation();
  if (!view) return null;
  const at = STEP_OF[view.state.is] ?? 0;
  return (
    <Modal label={`Set up ${name}`} onClose={close}>
      <div className="connect-dialog">
        <p className="connect-dialog-title" aria-hidden>
          Set up {name}
        </p>
        <ol className="host-steps" aria-label="Steps">
          {STEPS.map((label, step) => (
            <li key={label} aria-current={step === at ? "step" : undefined}>
              <Mark
                look={{
                  label,
                  icon: step < at ? Check : step === at ? CircleDot : Circle,
                  tone: step < at ? "good" : step === at ? "accent" : "neutral",
                }}
              />
            </li>
          ))}
        </ol>
        {view.state.is === "connected" ? (
          <>
            {projects > 0 && (
              <p className="host-step faint" role="status">
                It has {plural(projects, "project")} already, now in this window. Connect another, or close
                this.
              </p>
            )}
            <ConnectForm
              host={name}
              onConnected={({ id }) => {
                close();
                go({ screen: "Sessions", project: id, session: null });
              }}
            />
          </>
        ) : (
          <Reaching view={view} />
        )}
        <Button variant="quiet" icon={X} aria-label="Close" onClick={close} />
      </div>
    </Modal>
  );
}

function Reaching({ view }: { view: HostView }): ReactElement {
  const { host, state, prompt, problem } = view;
  const { name } = host;
  const run = useCommand((command: (name: string) => Promise<unknown>) => command(name));
  return (
    <div className="host-step host-reaching">
      {prompt ? (
        <LoginQuestion key={prompt.id} host={name} prompt={prompt} takesFocus />
      ) : (
        <>
          <Failure error={problem && new RefusalError(problem)} />
          {state.is === "connecting" && !problem && (
            <Working>{`Logging in to ${name}, and checking it`}</Working>
          )}
          {state.is === "installing" && <Working>{`Copying Watchbill to ${name}`}</Working>}
          {state.is === "needs_program" && <Consent name={name} {...state} />}
        </>
      )}
      <Failure error={run.error} />
      <div className="connect-row">
        <Button variant="quiet" icon={Trash2} onClick={() => run.mutate((it) => removeHost(it).then(close))}>
          Remove host
        </Button>
        <Button variant="quiet" icon={Pencil} onClick={() => showHostDialog({ to: "edit", host })}>
          Edit…
        </Button>
        <span className="spacer" />
        {problem && !prompt && <RetryButton hosts={[view]} />}
        {state.is === "needs_program" && (
          <Button variant="primary" onClick={() => run.mutate(installOnHost)}>
            {state.found ? "Upgrade" : "Install"} on {name}
          </Button>
        )}
      </div>
    </div>
  );
}

function Consent({
  name,
  found,
  wanted,
}: {
  name: string;
  found: string | null;
  wanted: string;
}): ReactElement {
  return (
    <>
      <p>
        <Verbatim
          text={
            found
              ? `${name} has Watchbill ${found}, and needs this window’s version.`
              : `${name} has no Watchbill yet.`
          }
        />{" "}
        It is copied from this machine, and needs no root.
      </p>
      <Facts>
        <Fact label="The program">
          <code>~/.local/lib/watchbill/{wanted}/watchbill</code>
        </Fact>
        <Fact label="A link to it">
          <code>~/.local/bin/watchbill</code>
        </Fact>
        <Fact label="Hooks">
          Those that Watchbill has there are renewed. None are added until you connect a project.
        </Fact>
      </Facts>
    </>
  );
}
