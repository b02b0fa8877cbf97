import { AlarmClockCheck, Hourglass } from "lucide-react";
import type { LimitStop, Session } from "../../bindings";
import type { Look } from "../../design/look";
import { dayAndTime } from "../../design/text/time";

export const AT_USAGE_LIMIT: Look = { label: "Usage limit", icon: Hourglass, tone: "attention" };
export const LIMIT_RESET: Look = { label: "Limit reset", icon: AlarmClockCheck, tone: "accent" };

/** A session whose work a successor has is waiting for nothing. */
export function stopOf({ quota, fence }: Pick<Session, "quota" | "fence">): LimitStop | null {
  return (fence?.kind !== "ARCHIVED" && quota?.stop) || null;
}

export function hasPassed(reset: string | null, now: number): boolean {
  return reset !== null && Date.parse(reset) <= now;
}

/** Whether its harness would refuse a new session too, as far as is known. */
export function isHeldByLimit(session: Pick<Session, "quota" | "fence">, now: number): boolean {
  const stop = stopOf(session);
  return stop !== null && !hasPassed(stop.resets_at, now);
}

export function resetInWords(reset: string | null, now: number): string {
  if (reset === null) return "reset time unknown";
  return `${hasPassed(reset, now) ? "has reset, at" : "resets at"} ${dayAndTime(reset, now)}`;
}
