import type { ReactElement } from "react";
import type { Condition, ConditionName } from "../../bindings";
import { Prose } from "../../design/Prose";
import { CHECK_STATUSES } from "../../entities/task/states";

const NAMES: Record<ConditionName, string> = {
  ready: "Task",
  sessions: "Sessions",
  checkout: "Checkout",
  parallel: "Other tasks",
  inputs: "Inputs",
};

/** The five conditions of a delegation. One that has not been read looks unknown. */
export function Conditions({ conditions }: { conditions: Condition[] | undefined }): ReactElement {
  return (
    <ul className="conditions" aria-label="Conditions">
      {Object.entries(NAMES).map(([name, label]) => {
        const { status = "UNKNOWN", detail = "Not read yet" } =
          conditions?.find((it) => it.name === name) ?? {};
        const { icon: Icon, tone, label: word } = CHECK_STATUSES[status];
        return (
          <li key={name} data-tone={tone}>
            <Icon role="img" aria-hidden={false} aria-label={word} />
            <strong>{label}</strong>
            <Prose text={detail} />
          </li>
        );
      })}
    </ul>
  );
}

/** Why the button that delegates is disabled, if it is. */
export function unmet(conditions: Condition[] | undefined): string | false {
  return conditions?.find(({ status }) => status === "FAIL")?.detail ?? false;
}
