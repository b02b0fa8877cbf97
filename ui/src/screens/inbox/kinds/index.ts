import type { Approval, ApprovalKind } from "../../../bindings";
import type { Wording } from "../../../design/look";
import { isAsking } from "../../../entities/asking/answers";
import { GRANTED, OUTCOMES } from "../outcomes";
import { AGENT_PLAN, AGENT_QUESTION } from "./asking";
import { COMMAND, PROMPT, TOOL } from "./calls";
import type { Kind } from "./kind";
import { LOSS, lossOutcome } from "./loss";
import { ADVICE, MESSAGE, QUESTION } from "./words";
import { LEASE, POLICY, ROTATION, TASK } from "./work";

export const KINDS: Record<ApprovalKind, Kind> = {
  command: COMMAND,
  tool: TOOL,
  prompt: PROMPT,
  policy: POLICY,
  rotation: ROTATION,
  lease: LEASE,
  task: TASK,
  question: QUESTION,
  message: MESSAGE,
  advice: ADVICE,
  loss: LOSS,
};

export function kindOf(approval: Approval): Kind {
  if (!isAsking(approval)) return KINDS[approval.kind];
  return approval.act === "plan" ? AGENT_PLAN : AGENT_QUESTION;
}

export function outcomeOf(approval: Approval): Wording {
  const { kind, state, by_grant } = approval;
  if (kind === "loss") return lossOutcome(approval);
  if (by_grant && state === "USED") return GRANTED;
  return kindOf(approval).outcomes?.[state] ?? OUTCOMES[state];
}
