import { Eye } from "lucide-react";
import type { ReactElement } from "react";
import type { Session } from "../../bindings";
import { Badge } from "../../design/Badge";
import { GateMark } from "../../entities/session/GateMark";
import { HealthMark } from "../../entities/session/HealthMark";
import { nearLimit, pastLimit } from "../../entities/session/vitals";
import { useNavigation } from "../../navigation/place";
import { WriteBadge } from "./WriteBadge";

/** What is out of the ordinary about a session. The inspector has the rest. */
export function Marks({ session }: { session: Session }): ReactElement {
  const project = useNavigation().projects.find(({ id }) => id === session.project);
  return (
    <>
      <WriteBadge session={session} />
      <GateMark gate={session.gate} />
      {(nearLimit(session) || pastLimit(session)) && <HealthMark session={session} />}
      {session.status !== "CLOSED" && (session.watch_only || project?.watch_only) && (
        <Badge tone="accent" icon={Eye} title="Recorded, but no command is stopped">
          Watch only
        </Badge>
      )}
    </>
  );
}
