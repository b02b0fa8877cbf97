import type { Approval, ApprovalKind } from "../../../bindings";
import type { Wording } from "../../../design/look";
import { GRANTED, OUTCOMES } from "../outcomes";
import { COMMAND, PROMPT, TOOL } from "./calls";
import type { Kind } from "./kind";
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
};

export function outcomeOf({ kind, state, by_grant }: Approval): Wording {
  if (by_grant && state === "USED") return GRANTED;
  return KINDS[kind].outcomes?.[state] ?? OUTCOMES[state];
}
