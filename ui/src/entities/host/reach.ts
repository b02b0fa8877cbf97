import { CloudOff } from "lucide-react";
import type { Look } from "../../design/look";
import { dayAndTime } from "../../design/text/time";

export const NOT_REACHABLE: Look = { label: "Not reachable", icon: CloudOff, tone: "neutral" };

/** Takes the place of a state that was last known. */
export function notReachable(since: string): Look {
  return { ...NOT_REACHABLE, label: `${NOT_REACHABLE.label} since ${dayAndTime(since, Date.now())}` };
}
