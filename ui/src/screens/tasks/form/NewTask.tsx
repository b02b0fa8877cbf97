import { Send } from "lucide-react";
import type { ReactElement } from "react";
import { Button } from "../../../design/Button";
import { Segmented } from "../../../design/Segmented";
import { plural } from "../../../design/text/plural";
import { useDraftChoice } from "../../../design/text/useDraft";
import { Unread } from "../../../design/Unread";
import { usePreview, useSend } from "../../../estate/delegation";
import { useCommand } from "../../../estate/useCommand";
import { addTask, addTaskList, useListPreview, useTaskDraft } from "../../../estate/writing";
import { useNavigation } from "../../../navigation/place";
import { placeOf } from "../../../navigation/tasks";
import { useOneProject } from "../../../navigation/useOneProject";
import { Conditions, unmet } from "../Conditions";
import { PartyChoice, useParties } from "../PartyChoice";
import { type FieldName, gapIn, looksLikeList, type Typed, typedOf } from "./fields";
import { ListPreview } from "./ListPreview";
import { FormPage, TaskForm, Terms } from "./TaskForm";
import { useTaskForm } from "./useTaskForm";

const MODES = [
  { value: "one", label: "One task" },
  { value: "list", label: "A list" },
] as const;
const LIST = {
  label: "List of tasks",
  hint: "- A login that meets a 503 is tried again\n  - It gives up after three tries\n- The FAQ says so (after 1)",
  note: "Each item is a task, and the items under it are its acceptance lines. “(after 1)” makes one wait for the first. Ticked items are left out.",
};

export function NewTask(): ReactElement {
  const { project, chooser } = useOneProject("Task");
  return (
    <FormPage title="New task" back={{ label: "All tasks", to: { item: null } }} chooser={chooser}>
      {project && <Form key={project.id} project={project.id} name={`task:${project.id}`} />}
    </FormPage>
  );
}

export function CopyTask({ project, id }: { project: string; id: string }): ReactElement {
  const { data, error } = useTaskDraft(project, id);
  return (
    <FormPage title={`New task, from ${id}`} back={{ label: `Back to ${id}`, to: placeOf({ project, id }) }}>
      {data ? (
        <Form project={project} name={`task-copy:${project}:${id}`} start={typedOf(data)} />
      ) : (
        <Unread error={error} />
      )}
    </FormPage>
  );
}

function Form({ project, name, start = {} }: { project: string; name: string; start?: Typed }): ReactElement {
  const { go } = useNavigation();
  const form = useTaskForm(project, name, start);
  const { typed, draft } = form;
  const [mode, setMode, forgetMode] = useDraftChoice<"one" | "list">(`${name}:mode`, "one");
  const [parties, setParties, forgetParties] = useParties(project, name, typed.harness);
  const isList = mode === "list";
  // An item can bring a verifier of its own.
  const gap = isList ? (typed.outcome?.trim() ? gapIn(typed, []) : "The list is empty") : form.gap;
  const one = usePreview(project, gap || isList ? null : draft, parties);
  const list = useListPreview(project, gap || !isList ? null : draft);
  const refusal = gap ? null : (isList ? list : one).error;
  const [read, listed] = gap || refusal ? [] : [one.data, list.data];
  const { send } = useSend();
  const add = useCommand(async (delegates: boolean) => {
    const task = isList ? await addTaskList(project, draft).then(() => null) : await addTask(project, draft);
    // Here rather than on success, which is not called once the owner has gone to another screen.
    for (const forget of [form.forget, forgetMode, forgetParties]) forget();
    if (task && delegates) send(task, parties);
    return task;
  });
  const submit = (delegates: boolean) => (): void =>
    add.mutate(delegates, { onSuccess: (task) => go(task ? placeOf(task) : { item: null }) });
  const obstacle = gap || (add.isPending && "It is being added");

  function change(field: FieldName, value: string): void {
    if (field === "outcome" && !typed.outcome?.trim() && looksLikeList(value)) setMode("list");
    form.change(field, value);
    if (add.isError) add.reset();
  }
  const aside = isList ? (
    <ListPreview tasks={listed} />
  ) : (
    <>
      <section aria-label="Delegation">
        <h2 className="section-title">Delegation</h2>
        <div>
          <PartyChoice project={project} parties={parties} onChange={setParties} />
        </div>
        {read && <Conditions conditions={read.conditions} />}
      </section>
      <Terms spec={read?.spec} />
    </>
  );
  return (
    <TaskForm
      form={{ ...form, gap, change }}
      heading={<Segmented label="How many tasks" segments={MODES} value={mode} onChange={setMode} />}
      outcome={isList ? LIST : undefined}
      without={isList ? ["title"] : []}
      error={add.error ?? refusal}
      aside={aside}
      consequence={
        isList
          ? "All are added and approved, or none. The options hold for each."
          : "Adding a task approves it. You can edit it later."
      }
    >
      <Button variant={isList ? "primary" : "plain"} disabledBecause={obstacle} onClick={submit(false)}>
        {isList ? `Add ${listed ? plural(listed.length, "task") : "tasks"}` : "Add task"}
      </Button>
      {!isList && (
        <Button
          variant="primary"
          icon={Send}
          disabledBecause={obstacle || unmet(read?.conditions)}
          onClick={submit(true)}
        >
          Add and delegate
        </Button>
      )}
    </TaskForm>
  );
}
