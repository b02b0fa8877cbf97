import { ChevronRight } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Attempt, Audit, AuditCheck, Task } from "../../../bindings";
import { Prose } from "../../../design/Prose";
import { Verbatim } from "../../../design/Verbatim";
import { CHECKS, isFault, markOf } from "./checks";
import { Output } from "./Output";
import { ReportedDiff } from "./ReportedDiff";
import type { CorrectionDraft } from "./useCorrection";

interface ChecklistProps {
  task: Task;
  attempt: Attempt;
  audit: Audit;
  draft?: CorrectionDraft;
}

/** The faults come first, and the one that decided the verdict is open. Then comes what the owner asked for. */
export function Checklist({ audit, ...rest }: ChecklistProps): ReactElement {
  const decisive = audit.checks.find((check) => isFault(check) && check.calls_for === audit.verdict);
  const rank = (check: AuditCheck): number =>
    check === decisive ? 0 : isFault(check) ? 1 : check.name === "acceptance" ? 2 : 3;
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
            <Row
              key={audit.checks.indexOf(check)}
              check={check}
              isDecisive={check === decisive}
              audit={audit}
              {...rest}
            />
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
  // That of the tests ends, after a blank line, in what the old ones printed.
  const [said = ""] = name === "tests" ? check.evidence.split("\n\n") : [check.evidence];
  const rest = said.split("\n").filter((line) => ![check.found, check.reported, ...places].includes(line));
  const showsAll = name === "checkout" || name === "review" || name === "acceptance";
  const oldTests = audit.other_runs?.find(({ kind, run }) => kind === "old_tests" && run.status === "FAIL");
  return (
    <div className="checklist-evidence">
      {spots.length > (isFault(check) ? 1 : 0) && <Lines lines={places} />}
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
      {name === "tests" && oldTests && (
        <Output
          command={`${task.spec.verifier}  # with the target’s tests`}
          text={oldTests.run.output}
          empty="It printed nothing."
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
