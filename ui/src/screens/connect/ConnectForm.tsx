import { useMutation } from "@tanstack/react-query";
import { ArrowLeft, FolderOpen } from "lucide-react";
import { type ReactElement, useId, useRef } from "react";
import type { Harness, Project } from "../../bindings";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { useDraft, useDraftChoice } from "../../design/text/useDraft";
import { HostContext } from "../../entities/host/context";
import { chooseFolder, connectProject } from "../../estate/connecting";
import { importHistory, useFoundProjects } from "../../estate/history";
import { idOn } from "../../estate/hosts";
import { proposeCommands } from "../../estate/projectCommands";
import { useCommand } from "../../estate/useCommand";
import { showCommandsOf } from "../../navigation/commandsDialog";
import { FoundProjects } from "./FoundProjects";
import { PlanView } from "./PlanView";
import { usePlan } from "./usePlan";

interface ConnectFormProps {
  /** Null is this machine. It must not change while mounted, since each host has its own draft. */
  host: string | null;
  onConnected?: (project: Project) => void;
}

/** Connect stays disabled until the exact change that it would make is on screen. */
export function ConnectForm({ host, onConnected }: ConnectFormProps): ReactElement {
  const id = useId();
  const field = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useDraft(idOn(host, "folder"));
  const folder = typed.trim();
  const { plan, error, current } = usePlan(folder, host);
  const found = useFoundProjects(host);
  const [imports, setImports, forgetImports] = useDraftChoice(idOn(host, "folder:imports"), true);
  const [ticks, setTicks, forgetTicks] = useDraftChoice<Partial<Record<Harness, boolean>>>(
    idOn(host, "folder:ticks"),
    {},
  );
  const chosen = (plan?.harnesses ?? [])
    .filter(({ harness, problem, is_suggested }) => !problem && (ticks[harness] ?? is_suggested))
    .map(({ harness }) => harness);
  const connect = useCommand(async (folder: string) => {
    const project = await connectProject(folder, chosen, host);
    for (const forget of [forgetImports, forgetTicks]) forget();
    // It outlasts this form, and its banner tells how it goes.
    if (imports && plan?.past_sessions) importHistory(project.id).catch(() => {});
    // The project is connected whatever comes of this, and Settings has the same dialog.
    const proposal = await proposeCommands(project.id).catch(() => null);
    if (proposal?.sources.length && !proposal.is_kept) showCommandsOf(project.id);
    return project;
  });
  const browse = useMutation({
    mutationFn: chooseFolder,
    onSuccess: (picked) => picked && setTyped(picked),
  });

  function obstacle(): string | false {
    if (!folder) return "Choose a folder first";
    if (!current) return "Looking at the folder";
    if (!plan) return "This folder can’t be connected";
    if (chosen.length === 0) return "Tick at least one harness";
    return connect.isPending && "Connecting";
  }

  function choose(text: string): void {
    connect.reset();
    setTyped(text);
    // The button that was pressed is about to go.
    field.current?.focus();
  }

  function onSuccess(project: Project): void {
    setTyped("");
    onConnected?.(project);
  }

  return (
    <HostContext value={host}>
      <div className="connect-form">
        <label htmlFor={id}>Project folder{host && ` on ${host}`}</label>
        <div className="connect-row">
          <input
            ref={field}
            id={id}
            className="field mono"
            aria-label={host ? `Project folder on ${host}` : "Project folder"}
            placeholder="/path/to/your/repository"
            spellCheck={false}
            autoComplete="off"
            value={typed}
            onChange={(event) => choose(event.target.value)}
          />
          {!host && (
            <Button icon={FolderOpen} onClick={() => browse.mutate()}>
              Browse…
            </Button>
          )}
        </div>
        {!folder && !found.error && <FoundProjects found={found.data} onChoose={choose} />}
        {plan && (
          <PlanView
            plan={plan}
            chosen={chosen}
            onChoose={(harness, on) => setTicks({ ...ticks, [harness]: on })}
            imports={imports}
            onImports={setImports}
          />
        )}
        <Failure error={connect.error ?? browse.error ?? error ?? found.error} />
        <div className="connect-row connect-footer">
          <p className="spacer faint">
            {plan ? (
              <>
                <code>watchbill uninstall</code> takes the hooks out again.
              </>
            ) : (
              "You’ll see the exact change to your agents’ settings first."
            )}
          </p>
          {folder && found.data?.[0] && (
            <Button variant="quiet" icon={ArrowLeft} onClick={() => choose("")}>
              Projects found
            </Button>
          )}
          <Button
            variant="primary"
            disabledBecause={obstacle()}
            onClick={() => connect.mutateAsync(folder).then(onSuccess, () => {})}
          >
            Connect
          </Button>
        </div>
      </div>
    </HostContext>
  );
}
