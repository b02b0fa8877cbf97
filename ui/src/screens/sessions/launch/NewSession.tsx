import { ChevronDown, Folder, GitBranch, Hourglass, Plus } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Launch } from "../../../bindings";
import { Button } from "../../../design/Button";
import { Dialog } from "../../../design/Dialog";
import { Failure } from "../../../design/Failure";
import { isPressed, KEYS } from "../../../design/keys";
import { type Segment, Segmented } from "../../../design/Segmented";
import { useDraft, useDraftChoice } from "../../../design/text/useDraft";
import { Working } from "../../../design/Working";
import { readyHarness, useHarnesses } from "../../../estate/harnesses";
import { hostOf, useWhyUnreachable, withHost } from "../../../estate/hosts";
import { launchSession } from "../../../estate/launches";
import { useCommand } from "../../../estate/useCommand";
import { useNavigation } from "../../../navigation/place";

type Where = "checkout" | "worktree";

const PLACES: Segment<Where>[] = [
  { value: "checkout", label: "In the checkout", icon: Folder },
  { value: "worktree", label: "In a new worktree", icon: GitBranch },
];

/** The button and its form. A worktree's set-up can be long, so the form can be put away while that runs. */
export function NewSession({ onLaunched }: { onLaunched: (launch: Launch) => void }): ReactElement {
  const { place, projects } = useNavigation();
  const [open, setOpen] = useState(false);
  const [chosen, setChosen] = useDraft("launch:project");
  const [lastHarness, setHarness] = useDraft("launch:harness");
  const [role, setRole] = useDraft("launch:role");
  const [model, setModel] = useDraft("launch:model");
  const [prompt, setPrompt] = useDraft("launch:prompt");
  const [name, setName] = useDraft("launch:worktree");
  const [where, setWhere] = useDraftChoice<Where>("launch:where", "checkout");
  // A launch can still fail after the form has been emptied, and the estate keeps no prompt.
  const [lastPrompt, setLastPrompt] = useState("");
  const project =
    projects.find(({ id }) => id === chosen) ??
    projects.find((it) => it.id === place.lastProject && !it.disconnected) ??
    projects.find((it) => !it.disconnected) ??
    projects[0];
  const harnesses = useHarnesses(hostOf(project?.id), open);
  const harness = readyHarness(harnesses.data, lastHarness);
  const unreachable = useWhyUnreachable(project?.id);
  const worktree = where === "worktree" && project?.is_git ? name.trim() : null;

  const launch = useCommand(async (into: string) => {
    const started = await launchSession(into, { harness, role, model, prompt, worktree });
    // Here rather than on success, which is not called once the owner has gone to another screen.
    for (const set of [setRole, setPrompt, setName]) set("");
    return started;
  });
  const obstacle =
    (launch.isPending && "It is being started") ||
    (!project && "Connect a project first") ||
    unreachable ||
    (harnesses.isPending && "Looking for the harnesses") ||
    (worktree === "" && "Name the worktree first");

  function submit(): void {
    if (obstacle || !project) return;
    setLastPrompt(prompt);
    launch.mutate(project.id, {
      onSuccess: onLaunched,
      onSettled: (_, error) => setOpen(error !== null),
    });
  }

  const footer = (
    <>
      <p className="spacer faint">It goes on running when this window closes.</p>
      {lastPrompt && !prompt && (
        <Button variant="quiet" onClick={() => setPrompt(lastPrompt)}>
          Use the last prompt
        </Button>
      )}
      <Button variant="quiet" onClick={() => setOpen(false)}>
        {launch.isPending ? "Hide" : "Cancel"}
      </Button>
      <Button type="submit" variant="primary" title={KEYS.screens.start.chords[0]} disabledBecause={obstacle}>
        Start session
      </Button>
    </>
  );
  const text = { className: "field", autoComplete: "off", spellCheck: false, readOnly: launch.isPending };
  return (
    <>
      <Button
        variant="primary"
        icon={launch.isPending ? Hourglass : Plus}
        data-press="new session"
        onClick={() => setOpen(true)}
      >
        {launch.isPending ? "Setting up…" : "New session"}
      </Button>
      {open && (
        <Dialog title="New session" footer={footer} onSubmit={submit} onClose={() => setOpen(false)}>
          <div className="new-session">
            <label className="half choice">
              <span>Project</span>
              <select
                className="field"
                aria-label="Project"
                value={project?.id}
                onChange={({ target }) => setChosen(target.value)}
              >
                {projects.map(({ id, name }) => (
                  <option key={id} value={id}>
                    {withHost(name, id)}
                  </option>
                ))}
              </select>
              <ChevronDown aria-hidden />
            </label>
            <label className="half choice">
              <span>Harness</span>
              <select
                className="field"
                aria-label="Harness"
                value={harness}
                onChange={({ target }) => {
                  setHarness(target.value);
                  // A model's name means nothing to another harness.
                  setModel("");
                }}
              >
                {harnesses.data?.map(({ harness, name, obstacle }) => (
                  <option key={harness} value={harness} disabled={obstacle !== null}>
                    {obstacle ? `${name} · ${obstacle}` : name}
                  </option>
                ))}
              </select>
              <ChevronDown aria-hidden />
            </label>
            <label className="half">
              <span>Role</span>
              <input
                {...text}
                placeholder="Such as QA"
                value={role}
                onChange={({ target }) => setRole(target.value)}
              />
            </label>
            <label className="half">
              <span>Model</span>
              <input
                {...text}
                placeholder="Its default"
                value={model}
                onChange={({ target }) => setModel(target.value)}
              />
            </label>
            <label>
              <span>Prompt</span>
              <textarea
                {...text}
                placeholder="What it is to do first. Without one, it opens and waits."
                value={prompt}
                onChange={({ target }) => setPrompt(target.value)}
                onKeyDown={(event) => isPressed(event, KEYS.screens.start) && submit()}
              />
            </label>
            {project?.is_git && (
              <div className="new-session-row">
                <Segmented label="Where it works" segments={PLACES} value={where} onChange={setWhere} />
                {where === "worktree" && (
                  <input
                    {...text}
                    aria-label="Worktree name"
                    placeholder="A name for it and its branch"
                    value={name}
                    onChange={({ target }) => setName(target.value)}
                  />
                )}
              </div>
            )}
            {launch.isPending && (
              <Working>{worktree ? `Setting up the worktree ${worktree}` : "Starting"}</Working>
            )}
            <Failure error={launch.error ?? harnesses.error} />
          </div>
        </Dialog>
      )}
    </>
  );
}
