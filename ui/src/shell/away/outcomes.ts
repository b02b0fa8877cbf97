import { Ban, CircleCheck, CircleX, Hourglass } from "lucide-react";
import type { AwayGroup, AwayOutcome, AwaySubject } from "../../bindings";
import type { Look } from "../../design/look";
import type { Place } from "../../navigation/place";
import { placeOf } from "../../navigation/tasks";

export const OUTCOMES: Record<AwayOutcome, Look> = {
  failed: { label: "Failed", icon: CircleX, tone: "danger" },
  stalled: { label: "Stalled", icon: Hourglass, tone: "attention" },
  denied: { label: "Denied", icon: Ban, tone: "attention" },
  finished: { label: "Finished", icon: CircleCheck, tone: "good" },
};

export function tally({ outcome, lines, has_more }: AwayGroup): string {
  return `${lines.length}${has_more ? "+" : ""} ${outcome}`;
}

/** The summary spans projects, so each place does too. */
export function placeFor({ kind, project, id }: AwaySubject): Partial<Place> {
  switch (kind) {
    case "session":
      return { screen: "Sessions", project: null, session: id };
    case "task":
      return { ...placeOf({ project, id }), project: null };
    case "handoff":
      return { screen: "Handoffs", project: null, item: id };
    case "request":
      return { screen: "Inbox", intent: [`card ${id}`] };
  }
}
