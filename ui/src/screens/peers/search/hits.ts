import {
  Archive,
  ArrowRightLeft,
  type LucideIcon,
  ScrollText,
  SquareLibrary,
  Target,
  Workflow,
} from "lucide-react";
import type { Hit, HitKind, Status } from "../../../bindings";
import { STATUSES } from "../../../entities/session/status";
import { useSessions } from "../../../estate/sessions";
import { useNavigation } from "../../../navigation/place";

export const HIT_KINDS: Record<HitKind, { heading: string; icon: LucideIcon }> = {
  goal: { heading: "Goals", icon: Target },
  session: { heading: "Sessions", icon: Workflow },
  record: { heading: "Records", icon: SquareLibrary },
  handoff: { heading: "Handoffs", icon: ArrowRightLeft },
  brief: { heading: "Briefs", icon: Archive },
  entry: { heading: "Ledger", icon: ScrollText },
};
export const HIT_KIND_NAMES = Object.keys(HIT_KINDS) as HitKind[];

export const hitKey = ({ kind, project, id }: Hit): string => `${kind} ${project} ${id}`;

export function stateOf({ kind, state }: Hit): string {
  if (kind === "session") return STATUSES[state as Status].label;
  return state.charAt(0).toUpperCase() + state.slice(1).toLowerCase();
}

/** A goal, a handoff and a recent session have places of their own. Anything else is read in a dialog, over the search. */
export function useOpenHit(): (hit: Hit) => void {
  const { go } = useNavigation();
  const sessions = useSessions().data;
  return (hit) => {
    const there = { dialog: null, within: hit.project };
    if (hit.kind === "handoff") go({ ...there, screen: "Handoffs", item: hit.id });
    else if (hit.kind === "goal") go({ ...there, screen: "Ledger", lastProject: hit.project, item: "Goal" });
    else if (sessions?.some(({ id }) => id === hit.id)) go({ ...there, screen: "Sessions", session: hit.id });
    else go({ dialog: hit });
  };
}
