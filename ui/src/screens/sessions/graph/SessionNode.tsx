import { Handle, type NodeProps, Position } from "@xyflow/react";
import type { ReactElement } from "react";
import { Verbatim } from "../../../design/Verbatim";
import { HostBadge } from "../../../entities/host/HostBadge";
import { Action } from "../../../entities/session/Action";
import { LastSaid } from "../../../entities/session/LastSaid";
import { LinesChanged } from "../../../entities/session/LinesChanged";
import { isUnread } from "../../../entities/session/status";
import { inTrouble } from "../../../entities/session/vitals";
import { harnessName } from "../../../estate/harnesses";
import { useNavigation } from "../../../navigation/place";
import { Branch } from "../Branch";
import { Marks } from "../Marks";
import { HandOffElsewhere } from "../quota/HandOffElsewhere";
import { Role } from "../Role";
import { StatusMark } from "../StatusMark";
import type { SessionElement } from "./elements";

export function SessionNode({ data: { session } }: NodeProps<SessionElement>): ReactElement {
  const { place, go, projects } = useNavigation();
  const { title, plain_title, renamed } = session;
  // The heading above names the project, which would leave a plain title no room for what tells it apart.
  const prefix = `${projects.find(({ id }) => id === session.project)?.name} | `;
  const isPlain = title === plain_title;
  const shown = isPlain && !renamed && title.startsWith(prefix) ? title.slice(prefix.length) : title;
  return (
    <>
      <Handle type="target" position={Position.Left} isConnectable={false} />
      <button
        type="button"
        className="session-node"
        data-session-id={session.id}
        data-status={session.status}
        data-unread={isUnread(session)}
        data-trouble={inTrouble(session)}
        aria-current={session.id === place.session}
        onClick={() => go({ session: session.id })}
      >
        <strong title={isPlain ? title : `${title}\n${plain_title}`}>
          <Verbatim text={shown} />
        </strong>
        {shown !== plain_title && (
          <span className="visually-hidden">
            <Verbatim text={plain_title} />
          </span>
        )}
        <span className="session-node-state">
          <StatusMark session={session} />
          <Marks session={session} />
          <Action session={session} />
        </span>
        <span className="session-node-said">
          <LastSaid session={session} />
        </span>
        <span className="session-node-foot">
          <HostBadge of={session.id} />
          <Role session={session} />
          {!session.is_history && <Branch session={session} />}
          <span className="truncate">{harnessName(session.harness)}</span>
          <LinesChanged session={session.id} />
        </span>
      </button>
      {session.quota?.stop && <HandOffElsewhere session={session} isSmall />}
      <Handle type="source" position={Position.Right} isConnectable={false} />
    </>
  );
}
