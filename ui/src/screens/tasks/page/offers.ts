import type { Action, TaskDetail, TaskSummary } from "../../../bindings";

export type Act =
  | "Accept"
  | "Accept and land"
  | "Request correction"
  | "Pass review"
  | "Audit again"
  | "Cancel audit"
  | "Integrate"
  | "Cancel integration"
  | "Cancel start"
  | "Retry"
  | "Settle the lease"
  | "Show the worker"
  | "Open the Inbox";

interface Offer {
  act: Act;
  /** Takes the place of the act's own name. */
  label?: string;
  primary?: boolean;
  disabledBecause?: string | false;
}

/** The buttons under the verdict. The backend has the last word on each. */
export function offersFor(detail: TaskDetail): Offer[] {
  const { task, next, worker } = detail;
  if (next.action === "settle_lease") return [{ act: "Settle the lease", primary: true }];
  const visit: Offer[] = worker ? [{ act: "Show the worker", primary: next.action === "prompt" }] : [];
  switch (task.state) {
    case "PENDING":
      return next.action === "approve" ? [{ act: "Open the Inbox", primary: true }] : [];
    case "SENT":
    case "CLAIMED":
    case "RUNNING":
      return visit;
    case "REPORTED":
    case "AUDITED":
      return decisions(detail);
    case "BLOCKED":
    case "CORRECTION_REQUIRED":
      return [{ act: "Retry", primary: true }];
    case "ACCEPTED":
      if (detail.is_integrated) return [];
      return integration(detail);
    // A ready task's buttons are the delegation's own.
    case "READY":
      return task.runner ? [{ act: "Cancel start" }] : [];
    case "STOPPED":
      return [];
  }
}

const LIKELY: Partial<Record<Action, Act[]>> = {
  settle_lease: ["Settle the lease"],
  audit: ["Audit again"],
  decide: ["Accept", "Request correction", "Audit again"],
  accept: ["Accept", "Accept and land", "Request correction", "Audit again"],
  integrate: ["Integrate"],
  retry: ["Retry"],
  approve: ["Open the Inbox"],
  prompt: ["Show the worker"],
};

/** What a task's page is going to offer, as far as can be told without opening it. */
export function likelyOffers({ next }: TaskSummary): Offer[] {
  return (LIKELY[next.action] ?? []).map((act) => ({ act }));
}

/** A pressed button keeps its place, disabled, so that the second half of a double click presses nothing. */
function integration({ task }: TaskDetail): Offer[] {
  const accepted: Offer = { act: "Accept", label: "Accepted", disabledBecause: "It is accepted already" };
  return task.runner
    ? [
        accepted,
        { act: "Integrate", disabledBecause: "It is being integrated" },
        { act: "Cancel integration" },
      ]
    : [
        accepted,
        {
          act: "Integrate",
          primary: !task.integration?.failed_verifier && task.integration?.state !== "PROPOSED",
        },
        { act: "Request correction", primary: task.integration?.failed_verifier },
      ];
}

function decisions({ task, next, verdict, is_stale }: TaskDetail): Offer[] {
  const last = task.attempts.at(-1);
  const unaudited = task.runner ? "The audit is still running" : !verdict && "It has not been audited yet";
  const stale = is_stale && "Something has changed since the audit. Audit it again first";
  const wantsReview = task.spec.review && !last?.review?.passed;
  const faults = last?.audit?.checks.filter((check) => check.calls_for !== "ELIGIBLE") ?? [];

  let primary: Act | undefined;
  if (task.runner || next.action === "wait") primary = undefined;
  else if (is_stale || !verdict) primary = "Audit again";
  else if (verdict === "ELIGIBLE") primary = "Accept and land";
  else if (wantsReview && !last?.review && faults.length === 1) primary = "Pass review";
  else if (verdict !== "STOP") primary = "Request correction";

  const offers: Offer[] = [
    { act: "Accept", disabledBecause: unaudited || stale },
    ...(verdict === "ELIGIBLE"
      ? [{ act: "Accept and land", disabledBecause: unaudited || stale } as const]
      : []),
    { act: "Request correction", disabledBecause: unaudited },
    ...(wantsReview ? [{ act: "Pass review" } as const] : []),
    task.runner
      ? { act: "Cancel audit" }
      : { act: "Audit again", disabledBecause: next.action === "wait" && next.text },
  ];
  return offers.map((offer) => ({ ...offer, primary: offer.act === primary }));
}
