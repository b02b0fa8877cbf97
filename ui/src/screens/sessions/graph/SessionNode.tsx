import { Handle, type NodeProps, Position } from "@xyflow/react";
import type { ReactElement } from "react";
import { Verbatim } from "../../../design/Verbatim";
import { Action } from "../../../entities/session/Action";
import { GateMark } from "../../../entities/session/GateMark";
import { HealthMark } from "../../../entities/session/HealthMark";
import { inTrouble } from "../../../entities/session/vitals";
import { harnessName } from "../../../estate/harnesses";
import { useNavigation } from "../../../navigation/place";
import { Badges } from "../Badges";
import { Branch } from "../Branch";
import { ContextBar } from "../ContextBar";
import { HandOffElsewhere } from "../quota/HandOffElsewhere";
import { Spent } from "../Spent";
import { StatusMark } from "../StatusMark";
import { WriteBadge } from "../WriteBadge";
import type { SessionElement } from "./elements";

export function SessionNode({ data: { session } }: NodeProps<SessionElement>): ReactElement {
  const { place, go } = useNavigation();
  return (
    <>
      <Handle type="target" position={Position.Left} isConnectable={false} />
      <button
        type="button"
        className="session-node"
        data-session-id={session.id}
        data-status={session.status}
        data-trouble={inTrouble(session)}
        aria-current={session.id === place.session}
        onClick={() => go({ session: session.id })}
      >
        <span>
          <strong
            className="truncate spacer"
            title={session.title}
            data-ends-in-role={session.title.endsWith(`| ${session.role}`)}
          >
            <span dir="ltr">
              <Verbatim text={session.title} />
            </span>
          </strong>
          <Badges session={session} />
          <GateMark gate={session.gate} />
        </span>
        <span className="session-node-state">
          <StatusMark session={session} />
          <WriteBadge session={session} />
          <Action session={session} />
        </span>
        <span className="session-node-vitals">
          {session.is_history ? (
            <span className="truncate">
              <Verbatim text={session.model ?? ""} />
            </span>
          ) : (
            <ContextBar session={session} />
          )}
          {session.status !== "CLOSED" && <HealthMark session={session} />}
        </span>
        <span className="session-node-foot">
          {session.is_history ? <span className="spacer" /> : <Branch session={session} />}
          <Spent vitals={session.vitals} />
          <span>{harnessName(session.harness)}</span>
        </span>
      </button>
      {session.quota?.stop && <HandOffElsewhere session={session} isSmall />}
      <Handle type="source" position={Position.Right} isConnectable={false} />
    </>
  );
}
