import type { ReactElement } from "react";
import type { Session } from "../../bindings";
import { Mark } from "../../design/Mark";
import { HEALTHS, MOMENTS } from "./vitals";

export function HealthMark({ session: { health, vitals } }: { session: Session }): ReactElement {
  const lines = [...vitals.reasons, vitals.judged ? MOMENTS[vitals.judged] : "Not judged yet", health];
  return <Mark look={HEALTHS[health]} title={lines.join("\n")} />;
}
