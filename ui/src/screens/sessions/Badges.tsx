import { Eye } from "lucide-react";
import type { ReactElement } from "react";
import type { Session } from "../../bindings";
import { Badge } from "../../design/Badge";
import { useNavigation } from "../../navigation/place";

/** What a session's title doesn't say: that it is MAIN though renamed, or won't be stopped. */
export function Badges({ session }: { session: Session }): ReactElement {
  const project = useNavigation().projects.find(({ id }) => id === session.project);
  const live = session.status !== "CLOSED";
  return (
    <>
      {live && session.renamed && session.role === "MAIN" && <Badge>MAIN</Badge>}
      {live && (session.watch_only || project?.watch_only) && (
        <Badge tone="accent" icon={Eye} title="Recorded, but no command is stopped">
          Watch only
        </Badge>
      )}
    </>
  );
}
