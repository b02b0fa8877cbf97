import { PenLine } from "lucide-react";
import type { ReactElement } from "react";
import type { Session } from "../../bindings";
import { Badge } from "../../design/Badge";
import { useLeases } from "../../estate/checkouts";
import { FENCES } from "./fences";

/** That a session holds a lease, or that a rotation keeps it from writing. */
export function WriteBadge({ session: { id, status, fence } }: { session: Session }): ReactElement | null {
  const hold = useLeases()
    .data?.flatMap(({ holds }) => holds)
    .find(({ session }) => session === id);
  if (fence) {
    const { tone, icon, meaning, label } = FENCES[fence.kind];
    return (
      <Badge tone={tone} icon={icon} title={meaning}>
        {label}
      </Badge>
    );
  }
  if (!hold || status === "CLOSED") return null;
  return (
    <Badge tone="accent" icon={PenLine} title={`It holds the lease, at epoch ${hold.epoch}`}>
      Writing
    </Badge>
  );
}
