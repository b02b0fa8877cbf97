import { Eye } from "lucide-react";
import type { ReactElement } from "react";
import type { Session } from "../../bindings";
import { Badge } from "../../design/Badge";
import { useNavigation } from "../../shell/place";

/** Marks a live session that nothing will stop, whether by its own setting or its project's. */
export function WatchOnlyBadge({ session }: { session: Session }): ReactElement | null {
  const project = useNavigation().projects.find(({ id }) => id === session.project);
  if (session.status === "CLOSED" || !(session.watch_only || project?.watch_only)) return null;
  return (
    <Badge tone="accent" icon={Eye} title="Recorded, but no command is stopped">
      Watch only
    </Badge>
  );
}
