import type { ReactElement } from "react";
import type { Approval } from "../../bindings";
import { Badge } from "../../design/Badge";
import { outcomeOf } from "./kinds";

export function Outcome({ approval }: { approval: Approval }): ReactElement {
  const { label, meaning, icon, tone } = outcomeOf(approval);
  return (
    <Badge tone={tone} icon={icon} title={`${meaning} (${approval.state})`}>
      {label}
    </Badge>
  );
}
