import type { ReactElement } from "react";
import type { Gate } from "../../bindings";
import { Mark } from "../../design/Mark";
import { GATES } from "./vitals";

export function GateMark({ gate }: { gate: Gate | null }): ReactElement | null {
  if (!gate) return null;
  const look = GATES[gate.state];
  const unsettled = gate.checks
    .filter(({ state }) => state !== "PASS")
    .map(({ name, why }) => `${name}: ${why}`);
  return (
    <span className="gate-mark" data-gate={gate.state}>
      <Mark look={look} title={[look.meaning, ...unsettled, gate.state].join("\n")} />
    </span>
  );
}
