import { Check, CircleHelp, type LucideIcon, Minus, TriangleAlert, X } from "lucide-react";
import type { AuditCheck, CheckName } from "../../../bindings";
import type { Tone } from "../../../design/tone";

export const CHECKS: Record<CheckName, { label: string; passesWhen: string }> = {
  identity: {
    label: "Worker",
    passesWhen: "the expected session reported on this task, and its turn is over",
  },
  transport: { label: "Delivery", passesWhen: "the task was delivered, and the worker echoed its digest" },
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
    passesWhen: "no test was deleted, skipped or gutted, and the verifier’s own files are unchanged",
  },
  effects: {
    label: "Side effects",
    passesWhen: "no secret was added, no other session wrote there, and no gated action ran unapproved",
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
};

export const isFault = (check: AuditCheck): boolean => check.calls_for !== "ELIGIBLE";

export function markOf(check: AuditCheck): { tone: Tone; icon: LucideIcon; word: string } {
  if (check.status === "PASS") return { tone: "good", icon: Check, word: "Passed" };
  if (check.status === "UNSUPPORTED") return { tone: "neutral", icon: Minus, word: "Can’t be seen" };
  if (check.status === "UNKNOWN") {
    return { tone: isFault(check) ? "danger" : "neutral", icon: CircleHelp, word: "Unknown" };
  }
  if (check.calls_for === "OWNER_DECISION_REQUIRED") {
    return { tone: "attention", icon: TriangleAlert, word: "Your call" };
  }
  return { tone: "danger", icon: X, word: "Failed" };
}
