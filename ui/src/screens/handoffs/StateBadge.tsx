import { ArrowRightLeft, Ban, Check, Lock, type LucideIcon, PenLine, TriangleAlert } from "lucide-react";
import type { ReactElement } from "react";
import type { HandoffState, HandoffSummary } from "../../bindings";
import { Badge } from "../../design/Badge";
import type { Tone } from "../../design/tone";

interface Look {
  label: string;
  icon: LucideIcon;
  tone: Tone;
}

const ROTATING: Look = { label: "Rotating", icon: ArrowRightLeft, tone: "accent" };
const STALLED: Look = { label: "Stalled", icon: TriangleAlert, tone: "attention" };
const LOOKS: Record<HandoffState, Look> = {
  DRAFT: { label: "Draft", icon: PenLine, tone: "neutral" },
  SEALED: { label: "Sealed", icon: Lock, tone: "neutral" },
  APPROVED: ROTATING,
  DELIVERED: ROTATING,
  ACKNOWLEDGED: ROTATING,
  COMPLETE: { label: "Handed over", icon: Check, tone: "good" },
  CANCELLED: { label: "Cancelled", icon: Ban, tone: "neutral" },
};

export function isOver(state: HandoffState): boolean {
  return state === "COMPLETE" || state === "CANCELLED";
}

export function StateBadge({ state, problem }: Pick<HandoffSummary, "state" | "problem">): ReactElement {
  const { label, icon, tone } = problem && !isOver(state) ? STALLED : LOOKS[state];
  return (
    <Badge tone={tone} icon={icon} title={state}>
      {label}
    </Badge>
  );
}
