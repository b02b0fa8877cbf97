import { Eye } from "lucide-react";
import type { ReactElement } from "react";
import type { Session } from "../../bindings";
import { Badge } from "../../design/Badge";
import { useNavigation } from "../../shell/place";

/** What a live session's title doesn't say: that it is MAIN though renamed, and that nothing will stop it. */
export function Badges({ session }: { session: Session }): ReactElement | null {
  const project = useNavigation().projects.find(({ id }) => id === session.project);
  if (session.status === "CLOSED") return null;
  return (
    <>
      {session.renamed && session.role === "MAIN" && <Badge>MAIN</Badge>}
      {(session.watch_only || project?.watch_only) && (
        <Badge tone="accent" icon={Eye} title="Recorded, but no command is stopped">
          Watch only
        </Badge>
      )}
    </>
  );
}
