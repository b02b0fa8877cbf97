import { Check, CircleHelp, type LucideIcon, Minus, TriangleAlert, X } from "lucide-react";
import type { AuditCheck, CheckName } from "../../../bindings";
import type { Tone } from "../../../design/tone";

export const CHECKS: Record<CheckName, { label: string; passesWhen: string }> = {
  identity: {
    label: "Worker",
    passesWhen: "the expected session reported on this task, and its turn is over",
  },
  transport: { label: "Delivery", passesWhen: "the task was delivered, and the worker confirmed it" },
  lease: {
    label: "Lease",
    passesWhen: "the worker has let go of the checkout, and nobody has taken it since",
  },
  checkout: {
    label: "Checkout",
    passesWhen: "the reported commit holds a change on top of the base, and the checkout is still the same",
  },
  inputs: {
    label: "Inputs",
    passesWhen: "the frozen inputs are unchanged, and any evidence asked for is there",
  },
  scope: { label: "Scope", passesWhen: "every changed path is in the scope, both ends of a rename too" },
  verifier: {
    label: "Verifier",
    passesWhen: "the frozen verifier succeeds in a fresh checkout of the commit, in time",
  },
  tests: {
    label: "Tests",
    passesWhen:
      "the work passes the target’s own tests too, none is deleted or idle, and the source singles none out",
  },
  effects: {
    label: "Side effects",
    passesWhen:
      "no secret was added, the worker committed nowhere else, no other session wrote there, and no gated action ran unapproved",
  },
  review: {
    label: "Review",
    passesWhen: "none is asked for, or you or another session passed this very commit",
  },
  model: { label: "Model", passesWhen: "the model seen is the one asked for, and the budget held" },
  runtime: {
    label: "Runtime",
    passesWhen: "no hard limit was passed, and the worker’s lanes and processes have ended",
  },
  acceptance: {
    label: "Acceptance",
    passesWhen:
      "the line says only that the verifier passes, and it does. Any other line is yours to judge, and holds nothing up",
  },
};

export const isFault = (check: AuditCheck): boolean => check.calls_for !== "ELIGIBLE";

export function markOf(check: AuditCheck): { tone: Tone; icon: LucideIcon; word: string } {
  if (check.status === "PASS") return { tone: "good", icon: Check, word: "Passed" };
  if (check.status === "UNSUPPORTED") return { tone: "neutral", icon: Minus, word: "Can’t be seen" };
  if (check.status === "UNKNOWN") {
    if (check.name === "acceptance") return { tone: "neutral", icon: CircleHelp, word: "Not proved" };
    return { tone: isFault(check) ? "danger" : "neutral", icon: CircleHelp, word: "Unknown" };
  }
  if (check.calls_for === "OWNER_DECISION_REQUIRED") {
    return { tone: "attention", icon: TriangleAlert, word: "Your call" };
  }
  return { tone: "danger", icon: X, word: "Failed" };
}
