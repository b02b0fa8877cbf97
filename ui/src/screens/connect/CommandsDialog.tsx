import { Check, CircleAlert, CircleCheck, CircleSlash, Play, TriangleAlert } from "lucide-react";
import type { ReactElement } from "react";
import type { Project, ProjectCommands, ProposedCommands, Tryout } from "../../bindings";
import { Button } from "../../design/Button";
import { CommandOutput } from "../../design/CommandOutput";
import { Dialog } from "../../design/Dialog";
import { Failure } from "../../design/Failure";
import { Notice } from "../../design/Notice";
import { Prose } from "../../design/Prose";
import { useDraftChoice } from "../../design/text/useDraft";
import { Unread } from "../../design/Unread";
import { Working } from "../../design/Working";
import { withHost } from "../../estate/hosts";
import {
  cancelTryout,
  isRunning,
  keepCommands,
  tryCommands,
  useProposedCommands,
  useTryout,
} from "../../estate/projectCommands";
import { useCommand } from "../../estate/useCommand";
import { showCommandsOf } from "../../navigation/commandsDialog";
import "./connect.css";

const FIELDS = [
  { key: "setup", label: "Set-up command", about: "Runs once in each new worktree. It may be empty." },
  { key: "test", label: "Test command", about: "Verifies each task, and each turn that changed a file." },
] as const;

/** Nothing of the project's runs until the owner has these commands in view, and presses Try. */
export function CommandsDialog({ project: { id, name } }: { project: Project }): ReactElement {
  const proposal = useProposedCommands(id);
  const { data: latest, error } = useTryout(id);
  const [typed, setTyped, forgetTyped] = useDraftChoice<Partial<ProjectCommands>>(`commands:${id}`, {});
  const commands = { setup: "", test: "", ...proposal.data?.commands, ...typed };
  const close = (): void => showCommandsOf(null);
  const start = useCommand(() => tryCommands(id, commands));
  const cancel = useCommand(() => cancelTryout(id));
  const keep = useCommand(async () => {
    await keepCommands(id, commands);
    forgetTyped();
    close();
  });

  const isBusy = isRunning(latest);
  const isOfThese = FIELDS.every(({ key }) => latest?.commands[key] === commands[key].trim());
  const tryout = isBusy || isOfThese ? latest : null;
  const hasWorked = tryout?.state === "PASSED" || tryout?.state === "TESTS_FAILED";
  const obstacle =
    (!proposal.data && "Reading the project’s files") ||
    (!commands.test.trim() && "Give a test command first") ||
    (start.isPending && "Starting");
  const footer = (
    <>
      <Button variant="quiet" onClick={close}>
        {isBusy ? "Close" : "Not now"}
      </Button>
      {/* One button, so that focus stays where it is. */}
      <Button
        variant={hasWorked || isBusy ? "plain" : "primary"}
        icon={isBusy ? undefined : Play}
        disabledBecause={!isBusy && obstacle}
        onClick={() => (isBusy ? cancel : start).mutate()}
      >
        {isBusy ? "Cancel" : tryout ? "Try again" : "Try them"}
      </Button>
      <Button
        variant={hasWorked ? "primary" : "plain"}
        icon={Check}
        title="They go in the project’s policy, and are trusted"
        disabledBecause={(!hasWorked && "Try them first") || (keep.isPending && "Keeping them")}
        onClick={() => keep.mutate()}
      >
        Keep them
      </Button>
    </>
  );
  return (
    <Dialog
      title={`Set-up and tests of ${withHost(name, id)}`}
      about={about(proposal.data)}
      footer={footer}
      onClose={close}
    >
      <Unread data={proposal.data} error={proposal.error} />
      {proposal.data &&
        FIELDS.map(({ key, label, about }) => (
          <label key={key} className="commands-field">
            <span>
              <strong>{label}</strong> <span className="faint">{about}</span>
            </span>
            <textarea
              className="field mono"
              aria-label={label}
              rows={Math.min(
                6,
                Math.ceil((commands[key].length + 1) / 72) + commands[key].split("\n").length - 1,
              )}
              spellCheck={false}
              readOnly={isBusy}
              value={commands[key]}
              onChange={({ target }) => setTyped({ ...typed, [key]: target.value })}
            />
          </label>
        ))}
      <Failure error={start.error ?? cancel.error ?? keep.error ?? error} />
      {tryout ? (
        <>
          <Outcome tryout={tryout} />
          <Printed tryout={tryout} />
        </>
      ) : (
        <p className="faint">Trying runs them as you, in a fresh checkout that is then deleted.</p>
      )}
    </Dialog>
  );
}

function about(proposal: ProposedCommands | undefined): string {
  const need = "Each task gets a fresh worktree, and has to pass the tests there.";
  return proposal?.sources.length ? `${need} These are proposed from ${proposal.sources.join(", ")}.` : need;
}

function Outcome({ tryout: { state, problem, is_slow } }: { tryout: Tryout }): ReactElement {
  const pace = is_slow && " They are slow, so they will run after a turn has ended.";
  switch (state) {
    case "CHECKING_OUT":
      return <Working key={state}>Making a fresh checkout</Working>;
    case "SETTING_UP":
      return <Working key={state}>Setting it up</Working>;
    case "TESTING":
      return <Working key={state}>Running the tests</Working>;
    case "PASSED":
      return (
        <Notice tone="good" icon={CircleCheck}>
          <strong>The tests passed in a fresh checkout.</strong>
          {pace}
        </Notice>
      );
    case "TESTS_FAILED":
      return (
        <Notice tone="attention" icon={TriangleAlert}>
          <strong>The tests ran, and did not all pass.</strong> You can keep the commands. Agents will then be
          asked to mend what fails.{pace}
        </Notice>
      );
    case "BROKEN":
      return (
        <Notice tone="danger" icon={CircleAlert}>
          <Prose text={problem ?? ""} />
        </Notice>
      );
    case "CANCELLED":
      return (
        <Notice tone="neutral" icon={CircleSlash}>
          You cancelled it.
        </Notice>
      );
  }
}

function Printed({ tryout }: { tryout: Tryout }): ReactElement | null {
  const { commands, setup_output, test_output } = tryout;
  const text = test_output ?? setup_output;
  if (text === null) return null;
  return (
    <div className="commands-output">
      <CommandOutput
        label="Its output"
        command={test_output === null ? commands.setup : commands.test}
        text={text}
        empty={isRunning(tryout) ? "Nothing printed yet." : "No output."}
      />
    </div>
  );
}
