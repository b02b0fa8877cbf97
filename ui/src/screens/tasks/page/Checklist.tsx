import { Check, ChevronRight, CircleHelp, type LucideIcon, Minus, TriangleAlert, X } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Attempt, Audit, AuditCheck, CheckName, Task } from "../../../bindings";
import { Prose } from "../../../design/Prose";
import type { Tone } from "../../../design/tone";
import { Verbatim } from "../../../design/Verbatim";
import { Output } from "./Output";
import { ReportedDiff } from "./ReportedDiff";
import type { CorrectionDraft } from "./useCorrection";

export const CHECKS: Record<CheckName, { label: string; passesWhen: string }> = {
  identity: {
    label: "Worker",
    passesWhen: "the expected session reported on this task, and its turn is over",
  },
  transport: { label: "Delivery", passesWhen: "the task was delivered, and the worker echoed its digest" },
  lease: {
    label: "Lease",
    passesWhen: "the worker has let go of the checkout, and nobody has taken it since",
  },
  checkout: {
    label: "Checkout",
    passesWhen: "the reported commit holds a change on top of the base, and the checkout is still the same",
  },
  inputs: {
    label: "Inputs",
    passesWhen: "the frozen inputs are unchanged, and any evidence asked for is there",
  },
  scope: { label: "Scope", passesWhen: "every changed path is in the scope, both ends of a rename too" },
  verifier: {
    label: "Verifier",
    passesWhen: "the frozen verifier succeeds in a fresh checkout of the commit, in time",
  },
  tests: {
    label: "Tests",
    passesWhen: "no test was deleted, skipped or gutted, and the verifier’s own files are unchanged",
  },
  effects: {
    label: "Side effects",
    passesWhen: "no secret was added, no other session wrote there, and no gated action ran unapproved",
  },
  review: {
    label: "Review",
    passesWhen: "none is asked for, or you or another session passed this very commit",
  },
  model: { label: "Model", passesWhen: "the model seen is the one asked for, and the budget held" },
  runtime: {
    label: "Runtime",
    passesWhen: "no hard limit was passed, and the worker’s lanes and processes have ended",
  },
};

export const isFault = (check: AuditCheck): boolean => check.calls_for !== "ELIGIBLE";

function markOf(check: AuditCheck): { tone: Tone; icon: LucideIcon; word: string } {
  if (check.status === "PASS") return { tone: "good", icon: Check, word: "Passed" };
  if (check.status === "UNSUPPORTED") return { tone: "neutral", icon: Minus, word: "Can’t be seen" };
  if (check.status === "UNKNOWN") {
    return { tone: isFault(check) ? "danger" : "neutral", icon: CircleHelp, word: "Unknown" };
  }
  if (check.calls_for === "OWNER_DECISION_REQUIRED") {
    return { tone: "attention", icon: TriangleAlert, word: "Your call" };
  }
  return { tone: "danger", icon: X, word: "Failed" };
}

interface ChecklistProps {
  task: Task;
  attempt: Attempt;
  audit: Audit;
  draft?: CorrectionDraft;
}

/** The faults come first, and the one that decided the verdict is open. */
export function Checklist({ audit, ...rest }: ChecklistProps): ReactElement {
  const decisive = audit.checks.find((check) => isFault(check) && check.calls_for === audit.verdict);
  const rank = (check: AuditCheck): number => (check === decisive ? 0 : isFault(check) ? 1 : 2);
  return (
    <div className="checklist">
      <div className="checklist-head" aria-hidden>
        <span>Check</span>
        <span>Reported</span>
        <span>Found</span>
      </div>
      <ul aria-label="The audit’s checks">
        {[...audit.checks]
          .sort((one, other) => rank(one) - rank(other))
          .map((check) => (
            <Row key={check.name} check={check} isDecisive={check === decisive} audit={audit} {...rest} />
          ))}
      </ul>
    </div>
  );
}

type EvidenceProps = ChecklistProps & { check: AuditCheck };

function Row({ isDecisive, ...props }: EvidenceProps & { isDecisive: boolean }): ReactElement {
  const { check } = props;
  const [chosen, setChosen] = useState<boolean>();
  const open = chosen ?? isDecisive;
  const { tone, icon: Icon, word } = markOf(check);
  return (
    <li data-tone={tone} data-fault={isFault(check) || undefined}>
      <button type="button" aria-expanded={open} onClick={() => setChosen(!open)}>
        <span className="checklist-name" title={`${check.name}: ${check.status}`}>
          <ChevronRight aria-hidden />
          {CHECKS[check.name].label}
        </span>
        <span className="checklist-reported">
          <span className="visually-hidden">Reported: </span>
          {check.reported}
        </span>
        <span className="checklist-found">
          <Icon aria-hidden />
          <span className={open ? undefined : "truncate"}>
            <strong className={check.status === "PASS" ? "visually-hidden" : undefined}>{word}. </strong>
            <Prose text={check.found} />
          </span>
        </span>
      </button>
      {open && <Evidence {...props} />}
    </li>
  );
}

function Evidence({ check, task, attempt, audit, draft }: EvidenceProps): ReactElement {
  const { name, spots } = check;
  const places = spots.map(({ path, line, what }) => `${path}${line === null ? "" : `:${line}`}: ${what}`);
  // The evidence is written for a terminal: what was found, then each place, then the rest.
  const rest = check.evidence.split("\n").filter((line) => line !== check.found && !places.includes(line));
  const showsAll = name === "checkout" || name === "review";
  return (
    <div className="checklist-evidence">
      {spots.length > 1 && <Lines lines={places} />}
      {name === "verifier" ? (
        <Output command={task.spec.verifier} text={audit.run.output} empty="It printed nothing." />
      ) : (
        <Lines lines={rest} />
      )}
      {(showsAll || spots.length > 0) && (
        <ReportedDiff
          task={task}
          attempt={attempt}
          draft={draft}
          only={showsAll ? undefined : spots.map(({ path }) => path)}
        />
      )}
      <p className="faint">
        {name === "verifier" && `It took ${(audit.run.millis / 1000).toFixed(1)} s, with its checkout. `}
        This check passes when {CHECKS[name].passesWhen}.
        {draft && spots.length > 0 && " Click a line’s number to comment on it."}
      </p>
    </div>
  );
}

function Lines({ lines }: { lines: string[] }): ReactElement | null {
  if (lines.length === 0) return null;
  return (
    <pre className="quoted-text">
      <Verbatim text={lines.join("\n")} />
    </pre>
  );
}
