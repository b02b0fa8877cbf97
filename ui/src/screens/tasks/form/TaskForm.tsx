import { ArrowLeft, ChevronRight, FlaskConical } from "lucide-react";
import { type ReactElement, type ReactNode, useState } from "react";
import type { Spec } from "../../../bindings";
import { Button } from "../../../design/Button";
import { Failure } from "../../../design/Failure";
import { Notice } from "../../../design/Notice";
import { Page } from "../../../design/Page";
import { Frozen } from "../../../entities/task/Frozen";
import { harnessName, useHarnesses } from "../../../estate/harnesses";
import { hostOf } from "../../../estate/hosts";
import { showCommandsOf } from "../../../navigation/commandsDialog";
import { type Move, useNavigation } from "../../../navigation/place";
import { FieldInput } from "./FieldInput";
import { FIELDS, type Field, type FieldName, type Typed, unreadable } from "./fields";
import type { TaskFormState } from "./useTaskForm";
import "../delegate.css";
import "./form.css";

const GROUPS: Record<string, FieldName[]> = {
  "What is wanted": ["title", "acceptance", "exclusions"],
  "Where it may write, and what it stands on": ["scope", "frozen_inputs", "depends_on", "method"],
  "How it is proved": ["verifier", "timeout_seconds", "preflight", "evidence_path", "review"],
  "What stays with you": ["owner_gates", "rollback", "target"],
  "Which agent": ["harness", "policy", "name", "role", "effort", "budget", "may_raise"],
};
const SHOWN_FOR: Typed = { name: "EXTENDED", role: "ROUTED" };

interface FormPageProps {
  title: string;
  back: { label: string; to: Move };
  chooser?: ReactNode;
  children: ReactNode;
}

export function FormPage({ title, back, chooser, children }: FormPageProps): ReactElement {
  const { go } = useNavigation();
  const bar = (
    <>
      <span className="new-task-back">
        <Button variant="quiet" icon={ArrowLeft} aria-label={back.label} onClick={() => go(back.to)} />
      </span>
      <span className="spacer" />
      {chooser}
    </>
  );
  return (
    <Page title={title} bar={bar}>
      {children}
    </Page>
  );
}

interface TaskFormProps {
  form: TaskFormState;
  /** Goes above the fields. */
  heading?: ReactNode;
  /** How the outcome's field differs from its usual self, and a line to go under it. */
  outcome?: (Partial<Field> & { note: ReactNode }) | undefined;
  /** In view beside those that are needed. */
  unfolded?: FieldName[];
  /** Of no use here. */
  without?: FieldName[];
  error: Error | null;
  aside: ReactNode;
  /** What sending it does. */
  consequence: string;
  /** The buttons. */
  children: ReactNode;
}

/** The fields that are needed, with the rest folded away unless one of them holds something. */
export function TaskForm({
  form,
  outcome,
  unfolded = [],
  without = [],
  ...parts
}: TaskFormProps): ReactElement {
  const { typed, needed, checks, gap, change } = form;
  const harnesses =
    useHarnesses(hostOf(form.project)).data?.map(({ harness }) => [harness, harnessName(harness)]) ?? [];
  const inView = [...needed, ...unfolded];
  const isFolded = (name: FieldName): boolean =>
    !inView.includes(name) &&
    !without.includes(name) &&
    (!SHOWN_FOR[name] || SHOWN_FOR[name] === typed.policy);
  const [chosen, setOpen] = useState<boolean>();
  const isOpen =
    chosen ?? Object.values(GROUPS).some((names) => names.some((it) => isFolded(it) && typed[it]));
  const instead: Partial<Record<FieldName, Partial<Field> | undefined>> = {
    outcome,
    verifier: checks ? { hint: checks } : undefined,
    harness: { choices: { ...FIELDS.harness.choices, ...Object.fromEntries(harnesses) } },
  };
  const input = (name: FieldName): ReactElement => (
    <FieldInput
      key={name}
      name={name}
      value={typed[name] ?? ""}
      isWrong={unreadable(typed).includes(name)}
      isRequired={needed.includes(name)}
      instead={instead[name]}
      onChange={(value) => {
        // Emptying the last of them must not fold it away under the cursor.
        setOpen(isOpen);
        change(name, value);
      }}
    />
  );
  return (
    <div className="new-task">
      <div className="new-task-fields">
        {parts.heading}
        <section aria-label="The task">
          {input("outcome")}
          {outcome && <p className="party-note">{outcome.note}</p>}
          {inView.filter((name) => name !== "outcome").map(input)}
          {checks === null && (
            <Notice
              tone="neutral"
              icon={FlaskConical}
              actions={<Button onClick={() => showCommandsOf(form.project)}>Set-up and tests…</Button>}
            >
              The verifier is a command that passes once the work is done. Keep the project’s test command,
              and no task needs one.
            </Notice>
          )}
        </section>
        <Button variant="quiet" icon={ChevronRight} aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          More options
        </Button>
        {isOpen &&
          Object.entries(GROUPS).map(([title, names]) => (
            <section key={title} aria-label={title}>
              <h2 className="section-title">{title}</h2>
              {names.filter(isFolded).map(input)}
            </section>
          ))}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and may hold nothing else to focus. */}
      <aside aria-label="Before you approve" tabIndex={0}>
        <Failure error={parts.error} />
        {parts.aside}
      </aside>
      <footer>
        <p className="spacer faint" role="status">
          {gap ? `${gap}.` : parts.consequence}
        </p>
        {parts.children}
      </footer>
    </div>
  );
}

export function Terms({ spec }: { spec: Spec | undefined }): ReactElement {
  return (
    <section aria-label="Terms">
      <h2 className="section-title">Its terms, with the defaults</h2>
      {spec ? <Frozen spec={spec} /> : <p className="party-note">Shown once the task is whole.</p>}
    </section>
  );
}
