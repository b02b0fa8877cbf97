import type { UseQueryResult } from "@tanstack/react-query";
import { Check, type LucideIcon, Minus, TriangleAlert, X } from "lucide-react";
import type { ReactElement } from "react";
import type { Checkup, Mark } from "../../bindings";
import { Ago } from "../../design/Ago";
import { Badge } from "../../design/Badge";
import { Failure } from "../../design/Failure";
import { Prose } from "../../design/Prose";
import type { Tone } from "../../design/tone";
import { Verbatim } from "../../design/Verbatim";
import { Working } from "../../design/Working";
import "./Findings.css";

/** Worst first, which is also the order on screen. */
const MARKS: Record<Mark, { label: string; tone: Tone; icon: LucideIcon }> = {
  FAIL: { label: "Failed", tone: "danger", icon: X },
  WARN: { label: "Warned", tone: "attention", icon: TriangleAlert },
  SKIP: { label: "Skipped", tone: "neutral", icon: Minus },
  PASS: { label: "Passed", tone: "good", icon: Check },
};

/** A checkup's last run. While a new one is under way the old findings are not shown, since they may be wrong. */
export function Findings({
  run,
  doing,
}: {
  run: UseQueryResult<Checkup>;
  doing: string;
}): ReactElement | null {
  if (run.isFetching) return <Working>{doing}</Working>;
  if (run.error || !run.data) return <Failure error={run.error} />;
  const { checks } = run.data;
  const groups = Object.entries(MARKS)
    .map(([mark, look]) => ({ ...look, findings: checks.filter(({ status }) => status === mark) }))
    .filter(({ findings }) => findings.length > 0);
  return (
    <ul className="panel findings">
      <li className="findings-summary">
        <span role="status" className="spacer">
          {groups.map(({ label, findings }) => `${findings.length} ${label.toLowerCase()}`).join(" · ") ||
            "There was nothing to check"}
        </span>
        <span className="faint">
          <Ago at={new Date(run.dataUpdatedAt).toISOString()} />
        </span>
      </li>
      {groups.flatMap(({ label, tone, icon, findings }) =>
        findings.map(({ name, detail, fix }) => (
          <li key={name + detail} className="finding">
            <Badge tone={tone} icon={icon}>
              {label}
            </Badge>
            <h3>
              <Verbatim text={name} />
            </h3>
            <div>
              <p>
                <Prose text={detail} />
              </p>
              {fix && (
                <p className="finding-fix">
                  Fix: <Prose text={fix} />
                </p>
              )}
            </div>
          </li>
        )),
      )}
    </ul>
  );
}
