import type { ReactElement } from "react";
import type { LimitStop, Status } from "../../../bindings";
import { Mark } from "../../../design/Mark";
import { useByClock } from "../../../design/text/useByClock";
import { AT_USAGE_LIMIT, hasPassed, LIMIT_RESET } from "../../../entities/session/stop";

export function StopMark({ stop, status }: { stop: LimitStop; status: Status }): ReactElement {
  const hasReset = useByClock((now) => Number(hasPassed(stop.resets_at, now)));
  return <Mark look={hasReset ? LIMIT_RESET : AT_USAGE_LIMIT} title={status} />;
}
