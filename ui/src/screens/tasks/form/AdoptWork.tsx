import { ShieldCheck } from "lucide-react";
import type { ReactElement } from "react";
import type { OwnWork } from "../../../bindings";
import { Button } from "../../../design/Button";
import { EmptyState } from "../../../design/EmptyState";
import { Fact, Facts } from "../../../design/Facts";
import { shortCommit } from "../../../design/text/commit";
import { Unread } from "../../../design/Unread";
import { Verbatim } from "../../../design/Verbatim";
import { type TitledSession, useSession } from "../../../estate/sessions";
import { useCommand } from "../../../estate/useCommand";
import { adoptWork, useOwnWork } from "../../../estate/writing";
import { useNavigation } from "../../../navigation/place";
import { placeOf } from "../../../navigation/tasks";
import { FormPage, TaskForm } from "./TaskForm";
import { useTaskForm } from "./useTaskForm";

/** Makes a task of the work of the session `id`. */
export function AdoptWork({ id }: { project: string; id: string }): ReactElement {
  const session = useSession(id);
  const { data: work, error } = useOwnWork({ id });
  return (
    <FormPage
      title="Audit a session’s work"
      back={{ label: "Back to the session", to: { screen: "Sessions", session: id } }}
    >
      {session && work !== undefined ? <Form session={session} work={work} /> : <Unread error={error} />}
    </FormPage>
  );
}

function Form({ session, work }: { session: TitledSession; work: OwnWork | null }): ReactElement {
  const { go } = useNavigation();
  const form = useTaskForm(session.project, `task-adopt:${session.id}`, {
    // A session that nobody named, and that has said nothing, is called by its project and its role.
    outcome: session.renamed || session.title !== session.plain_title ? session.title : "",
    target: work?.target ?? "",
  });
  const adopt = useCommand(async () => {
    const task = await adoptWork(session.id, form.draft);
    form.forget();
    return task;
  });
  if (!work && adopt.isIdle) {
    return (
      <EmptyState icon={ShieldCheck} title="Nothing to audit">
        <p>Its work has landed, or is a task’s already. The Tasks screen lists those.</p>
      </EmptyState>
    );
  }
  const aside = work && (
    <section aria-label="The work">
      <h2 className="section-title">The work</h2>
      <Facts>
        <Fact label="Session">
          <Verbatim text={session.title} />
        </Fact>
        <Fact label="Branch">
          <Verbatim text={work.branch ?? "None"} />
        </Fact>
        <Fact label="Since">
          <code>{shortCommit(work.base)}</code>, where it left <Verbatim text={work.target} />
        </Fact>
        {form.checks && (
          <Fact label="Verifier">
            <code className="task-term">
              <Verbatim text={form.typed.verifier?.trim() || form.checks} />
            </code>
          </Fact>
        )}
      </Facts>
      <p className="party-note">
        {work.checkout
          ? "Uncommitted changes in its checkout are part of it."
          : "No checkout has this branch now, so Watchbill makes one."}
      </p>
    </section>
  );
  return (
    <TaskForm
      form={form}
      unfolded={["target"]}
      error={adopt.error}
      aside={aside}
      consequence="It becomes a task, with this session as its worker. Nothing is merged until you accept it."
    >
      <Button
        variant="primary"
        icon={ShieldCheck}
        disabledBecause={form.gap || (adopt.isPending && "Its work is being saved")}
        onClick={() => adopt.mutate(undefined, { onSuccess: (task) => go(placeOf(task)) })}
      >
        Start the audit
      </Button>
    </TaskForm>
  );
}
