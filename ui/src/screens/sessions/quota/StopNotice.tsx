import type { ReactElement } from "react";
import type { LimitStop, Session } from "../../../bindings";
import { Ago } from "../../../design/Ago";
import { dayAndTime } from "../../../design/text/time";
import { useByClock } from "../../../design/text/useByClock";
import { hasPassed, isHeldByLimit } from "../../../entities/session/stop";
import { harnessName } from "../../../estate/harnesses";
import { HandOffElsewhere } from "./HandOffElsewhere";

export function StopNotice({ session, stop }: { session: Session; stop: LimitStop }): ReactElement {
  const isHeld = useByClock((now) => Number(isHeldByLimit(session, now)));
  return (
    <div className="inspector-doing" data-tone={isHeld ? "attention" : "accent"}>
      <p>{useByClock((now) => standing(session, stop, now))}</p>
      <p className="faint">
        It was stopped <Ago at={stop.at} />
      </p>
      <HandOffElsewhere session={session} />
    </div>
  );
}

function standing({ harness, status }: Session, { resets_at }: LimitStop, now: number): string {
  if (resets_at === null) return `A usage limit stopped it. ${harnessName(harness)} gave no reset time.`;
  const time = dayAndTime(resets_at, now);
  if (!hasPassed(resets_at, now)) return `Waiting for its usage limit to reset at ${time}.`;
  return `Its usage limit reset at ${time}. ${status === "CLOSED" ? "Resume" : "Prompt"} it to go on.`;
}
