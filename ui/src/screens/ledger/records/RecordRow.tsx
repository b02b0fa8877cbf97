import { type ReactElement, useState } from "react";
import type { Record as ProjectRecord } from "../../../bindings";
import { Ago } from "../../../design/Ago";
import { Badge } from "../../../design/Badge";
import { Button } from "../../../design/Button";
import { Failure } from "../../../design/Failure";
import { shortCommit } from "../../../design/text/commit";
import { Verbatim } from "../../../design/Verbatim";
import { ruleOnRecord } from "../../../estate/ledger";
import { useCommand } from "../../../estate/useCommand";
import { RecordForm } from "./RecordForm";
import { RulingForm } from "./RulingForm";
import { RECORD_STATES } from "./words";

const STEPS = [
  ["supersede", "Supersede"],
  ["refute", "Refute"],
  ["close", "Close"],
] as const;

export function RecordRow({ project, record }: { project: string; record: ProjectRecord }): ReactElement {
  const { id, state, text, evidence, author, at, commit, supersedes, outcome } = record;
  const { label, tone, isCurrent } = RECORD_STATES[state];
  const [step, setStep] = useState<(typeof STEPS)[number][0] | null>(null);
  const accept = useCommand(() => ruleOnRecord(project, id, "accept", null));
  const done = (): void => setStep(null);
  return (
    <li className="record" data-current={isCurrent}>
      <code>{id}</code>
      <div className="record-body">
        <p className="record-text">
          <Verbatim text={text} />
        </p>
        {evidence && (
          <p>
            Evidence given:{" "}
            <code>
              <Verbatim text={evidence} />
            </code>
          </p>
        )}
        {outcome && (
          <p>
            <Verbatim text={outcome} />
          </p>
        )}
        <footer>
          {state !== "standing" && <Badge tone={tone}>{label}</Badge>}
          <span className="spacer truncate">
            <Verbatim text={author} /> · <Ago at={at} />
            {commit && (
              <>
                {" "}
                · <code title={commit}>{shortCommit(commit)}</code>
              </>
            )}
            {supersedes && ` · ${state === "proposed" ? "would supersede" : "supersedes"} ${supersedes}`}
          </span>
          {state === "proposed" && !step && (
            <Button
              aria-label={`Accept ${id}`}
              disabledBecause={accept.isPending && "Saving"}
              onClick={() => accept.mutate()}
            >
              Accept
            </Button>
          )}
          {isCurrent &&
            !step &&
            STEPS.map(([name, word]) => (
              <Button key={name} variant="quiet" aria-label={`${word} ${id}…`} onClick={() => setStep(name)}>
                {word}
              </Button>
            ))}
        </footer>
        {step === "supersede" && <RecordForm project={project} replaces={record} onDone={done} />}
        {step && step !== "supersede" && <RulingForm project={project} id={id} ruling={step} onDone={done} />}
        <Failure error={accept.error} />
      </div>
    </li>
  );
}
