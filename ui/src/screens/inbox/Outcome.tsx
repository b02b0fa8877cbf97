import type { ReactElement } from "react";
import type { ApprovalState } from "../../bindings";
import { Badge } from "../../design/Badge";
import { OUTCOMES } from "./outcomes";

export function Outcome({ state }: { state: ApprovalState }): ReactElement {
  const { label, meaning, icon, tone } = OUTCOMES[state];
  return (
    <Badge tone={tone} icon={icon} title={`${meaning} (${state})`}>
      {label}
    </Badge>
  );
}
