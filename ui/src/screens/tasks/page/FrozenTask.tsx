import type { ReactElement } from "react";
import type { ModelPolicy, Task, TaskDetail } from "../../../bindings";
import { Ago } from "../../../design/Ago";
import { Button } from "../../../design/Button";
import { Fact, Facts } from "../../../design/Facts";
import { Section } from "../../../design/Section";
import { shortCount } from "../../../design/text/tokens";
import { Verbatim } from "../../../design/Verbatim";
import { MethodText } from "../../../entities/task/Frozen";
import { harnessName } from "../../../estate/harnesses";
import { useNavigation } from "../../../navigation/place";
import { placeOfForm } from "../../../navigation/tasks";
import { Quote } from "./Records";

export function modelInWords({ name, effort, budget }: ModelPolicy): string {
  const parts = [name ?? "The harness’s default", effort && `${effort} effort`];
  return [...parts, budget === null ? "no budget" : `at most ${shortCount(budget)} tokens`]
    .filter(Boolean)
    .join(", ");
}

function Listed({
  label,
  items,
  code,
}: {
  label: string;
  items: (string | null)[];
  code?: boolean;
}): ReactElement | null {
  const given = [...new Set(items)].filter((item) => item !== null);
  if (given.length === 0) return null;
  const Tag = code ? "code" : "span";
  return (
    <Fact label={label}>
      {given.map((item) => (
        <p key={item}>
          <Tag>
            <Verbatim text={item} />
          </Tag>
        </p>
      ))}
    </Fact>
  );
}

/** The ways from a task to the form. */
export function Rewrite({ detail: { project, id, standing } }: { detail: TaskDetail }): ReactElement {
  const { go } = useNavigation();
  const open = (purpose: "edit" | "copy") => (): void => go(placeOfForm({ purpose, project, id }));
  return (
    <>
      {standing !== "DONE" && (
        <Button variant="quiet" onClick={open("edit")}>
          Edit
        </Button>
      )}
      <Button variant="quiet" title="Writes a new task from this one" onClick={open("copy")}>
        Copy
      </Button>
    </>
  );
}

export function FrozenTask({ task }: { task: Task }): ReactElement {
  const { spec, approved_at, edited_at } = task;
  const [model, first] = [modelInWords(task.model), modelInWords(spec.model)];
  const about = approved_at ? (
    <>
      {edited_at ? "Last edited" : "Approved"} <Ago at={edited_at ?? approved_at} />.
    </>
  ) : (
    "It is not approved yet."
  );
  return (
    <Section title="What was asked for" about={about}>
      <Quote text={spec.outcome} />
      <Facts>
        <Listed label="Acceptance" items={spec.acceptance} />
        <Listed label="Exclusions" items={spec.exclusions} />
        <Listed label="Scope" items={spec.scope} code />
        <Listed label="Frozen inputs" items={spec.frozen_inputs} code />
        <Listed label="Depends on" items={spec.depends_on} code />
        <Listed label="Method" items={[spec.method]} code />
        <MethodText spec={spec} />
        <Listed label="Verifier" items={[spec.verifier]} code />
        <Fact label="Time limit">{spec.timeout_seconds} s</Fact>
        <Listed label="Preflight" items={[spec.preflight]} code />
        <Listed label="Evidence" items={[spec.evidence_path]} code />
        <Fact label="Review">{spec.review ? "Needed" : "Not needed"}</Fact>
        <Listed label="Asks you first" items={spec.owner_gates} code />
        <Listed label="Roll back" items={[spec.rollback]} />
        <Listed label="Model" items={[model === first ? model : `${model} (raised from: ${first})`]} />
        <Fact label="Who may raise it">
          {spec.model.may_raise === "owner" ? "You" : "You, or the receiver"}
        </Fact>
        <Listed label="Harness" items={[spec.harness && harnessName(spec.harness)]} />
        <Listed label="Goes into" items={[task.target]} code />
        <Listed label="Written by" items={[task.author]} />
        <Listed label="Digest" items={[task.digest]} code />
      </Facts>
    </Section>
  );
}
