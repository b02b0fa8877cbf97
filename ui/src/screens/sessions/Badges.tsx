import { Eye, PenLine } from "lucide-react";
import type { ReactElement } from "react";
import type { Session } from "../../bindings";
import { Badge } from "../../design/Badge";
import { useLeases } from "../../estate/checkoutQueries";
import { useNavigation } from "../../shell/place";
import { FENCES } from "./fences";

/** What a session's title doesn't say: that it is MAIN though renamed, is writing or may not, or won't be stopped. */
export function Badges({ session }: { session: Session }): ReactElement {
  const project = useNavigation().projects.find(({ id }) => id === session.project);
  const hold = useLeases()
    .data?.flatMap(({ holds }) => holds)
    .find((each) => each.session === session.id);
  const live = session.status !== "CLOSED";
  const fence = session.fence && FENCES[session.fence.kind];
  return (
    <>
      {live && session.renamed && session.role === "MAIN" && <Badge>MAIN</Badge>}
      {fence && (
        <Badge tone={fence.tone} icon={fence.icon} title={fence.meaning}>
          {fence.label}
        </Badge>
      )}
      {live && hold && !fence && (
        <Badge tone="accent" icon={PenLine} title={`It holds the lease, at epoch ${hold.epoch}`}>
          Writing
        </Badge>
      )}
      {live && (session.watch_only || project?.watch_only) && (
        <Badge tone="accent" icon={Eye} title="Recorded, but no command is stopped">
          Watch only
        </Badge>
      )}
    </>
  );
}
