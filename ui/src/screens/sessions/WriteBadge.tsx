import { PenLine } from "lucide-react";
import type { ReactElement } from "react";
import type { Session } from "../../bindings";
import { Badge } from "../../design/Badge";
import { useInbox } from "../../estate/inbox";
import { FENCES } from "./fences";

/** That a rotation keeps a session from writing, or that its lease has kept another from it. */
export function WriteBadge({ session: { id, status, fence } }: { session: Session }): ReactElement | null {
  const isInTheWay = useInbox().data?.open.some(({ kind, subject }) => kind === "lease" && subject === id);
  if (fence) {
    const { tone, icon, meaning, label } = FENCES[fence.kind];
    return (
      <Badge tone={tone} icon={icon} title={meaning}>
        {label}
      </Badge>
    );
  }
  if (!isInTheWay || status === "CLOSED") return null;
  return (
    <Badge tone="accent" icon={PenLine} title="Another session was refused a write where this one is writing">
      Writing
    </Badge>
  );
}
