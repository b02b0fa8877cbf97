import { ArrowLeft, CircleDashed, Send } from "lucide-react";
import type { ReactElement } from "react";
import { Button } from "../../../design/Button";
import { Failure } from "../../../design/Failure";
import { Notice } from "../../../design/Notice";
import { Page } from "../../../design/Page";
import { useDraft } from "../../../design/text/useDraft";
import { Frozen } from "../../../entities/task/Frozen";
import { addTask, usePreview, useSend } from "../../../estate/delegation";
import { useCommand } from "../../../estate/useCommand";
import { useNavigation } from "../../../navigation/place";
import { placeOf } from "../../../navigation/tasks";
import { useOneProject } from "../../../navigation/useOneProject";
import { Conditions, unmet } from "../Conditions";
import { PartyChoice, useParties } from "../PartyChoice";
import { FieldInput } from "./FieldInput";
import { draftOf, FIELDS, type FieldName, missing, readTyped, type Typed, unreadable } from "./fields";
import "../delegate.css";
import "./form.css";

const GROUPS: Record<string, FieldName[]> = {
  "What is wanted": ["title", "outcome", "acceptance", "exclusions"],
  "Where it may write, and what it stands on": ["scope", "frozen_inputs", "depends_on", "method"],
  "How it is proved": ["verifier", "timeout_seconds", "preflight", "evidence_path", "review"],
  "What stays with you": ["owner_gates", "rollback"],
  "Which model": ["policy", "name", "role", "effort", "budget", "may_raise"],
};
const SHOWN_FOR: Typed = { name: "EXTENDED", role: "ROUTED" };

export function NewTask(): ReactElement {
  const { go } = useNavigation();
  const { project, chooser } = useOneProject("Task");
  const bar = (
    <>
      <span className="new-task-back">
        <Button variant="quiet" icon={ArrowLeft} aria-label="All tasks" onClick={() => go({ item: null })} />
      </span>
      <span className="spacer" />
      {chooser}
    </>
  );
  return (
    <Page title="New task" bar={bar}>
      {project && <Form key={project.id} project={project.id} />}
    </Page>
  );
}

function Form({ project }: { project: string }): ReactElement {
  const { go } = useNavigation();
  const [stored, store] = useDraft(`task:${project}`);
  const [parties, setParties, forgetParties] = useParties(`task:${project}`);
  const typed = readTyped(stored);
  const draft = draftOf(typed);
  const [absent, wrong] = [missing(typed), unreadable(typed)];
  const gap =
    (absent.length > 0 && `Still missing: ${absent.join(", ")}`) ||
    (wrong.length > 0 && `Use a whole number for: ${wrong.map((name) => FIELDS[name].label).join(", ")}`);
  const preview = usePreview(project, gap ? null : draft, parties);
  const read = gap || preview.error ? undefined : preview.data;
  const { send } = useSend();
  const add = useCommand(async (delegates: boolean) => {
    const task = await addTask(project, draft);
    // Here rather than on success, which is not called once the owner has gone to another screen.
    store("");
    forgetParties();
    if (delegates) send(task, parties);
    return task;
  });
  const submit = (delegates: boolean) => (): void =>
    add.mutate(delegates, { onSuccess: (task) => go(placeOf(task)) });
  const obstacle = gap || (add.isPending && "It is being added");

  function change(name: FieldName, value: string): void {
    store(JSON.stringify({ ...typed, [name]: value }));
    if (add.isError) add.reset();
  }
  return (
    <div className="new-task">
      <div className="new-task-fields">
        {Object.entries(GROUPS).map(([title, names]) => (
          <section key={title} aria-label={title}>
            <h2 className="section-title">{title}</h2>
            {names
              .filter((name) => !SHOWN_FOR[name] || SHOWN_FOR[name] === typed.policy)
              .map((name) => (
                <FieldInput
                  key={name}
                  name={name}
                  value={typed[name] ?? ""}
                  isWrong={wrong.includes(name)}
                  onChange={(value) => change(name, value)}
                />
              ))}
          </section>
        ))}
      </div>
      <aside aria-label="Before you approve">
        {gap && (
          <Notice tone="neutral" icon={CircleDashed}>
            {gap}.
          </Notice>
        )}
        <Failure error={add.error ?? preview.error} />
        <section aria-label="Delegation">
          <h2 className="section-title">Delegation</h2>
          <div>
            <PartyChoice project={project} parties={parties} onChange={setParties} />
          </div>
          <Conditions conditions={read?.conditions} />
        </section>
        <section aria-label="Terms">
          <h2 className="section-title">Its terms, with the defaults</h2>
          {read ? <Frozen spec={read.spec} /> : <p className="party-note">Shown once the task is whole.</p>}
        </section>
      </aside>
      <footer>
        <p className="spacer faint">Adding a task approves it, and freezes it.</p>
        <Button disabledBecause={obstacle} onClick={submit(false)}>
          Add task
        </Button>
        <Button
          variant="primary"
          icon={Send}
          disabledBecause={obstacle || unmet(read?.conditions)}
          onClick={submit(true)}
        >
          Add and delegate
        </Button>
      </footer>
    </div>
  );
}
