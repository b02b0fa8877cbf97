import type { ReactElement } from "react";
import type { Approval } from "../../bindings";
import { Ago } from "../../design/Ago";
import { Fact, Facts } from "../../design/Facts";
import { Mark } from "../../design/Mark";
import { Verbatim } from "../../design/Verbatim";
import { HostBadge } from "../../entities/host/HostBadge";
import { OnHost } from "../../entities/host/OnHost";
import { notReachable } from "../../entities/host/reach";
import { ProjectName } from "../../entities/project/ProjectName";
import { statusLabel } from "../../entities/session/status";
import { useUnreachableSince, withHost } from "../../estate/hosts";
import { useSession } from "../../estate/sessions";
import { useNavigation } from "../../navigation/place";
import { kindOf, outcomeOf } from "./kinds";
import { useAsker, useProjectToName } from "./names";
import { Outcome } from "./Outcome";
import { TimeLeft } from "./TimeLeft";

/** Whatever can change on a card sits in a row of fixed height, so that no change moves the cards below it. */
export function ApprovalCard({ approval, open }: { approval: Approval; open: boolean }): ReactElement {
  const { go } = useNavigation();
  const { id, state, session, deadline, times_asked } = approval;
  const asker = useAsker(approval);
  const asking = useSession(session);
  const project = useProjectToName(approval.project);
  const { icon: Icon, from, Subject, Grounds, undo: Undo, Buttons, Settled } = kindOf(approval);
  const since = useUnreachableSince(id);
  return (
    <OnHost of={id}>
      <article
        className="card"
        aria-label={`${withHost(asker, id)} ${approval.kind === "loss" ? "wiped" : "asks"}: ${approval.act}`}
        data-approval-id={open ? id : undefined}
        data-state={state}
        data-show={`card ${id}`}
      >
        <header>
          <Icon aria-hidden />
          <h2>{approval.act}</h2>
          <HostBadge of={id} />
          <span className="card-asker">
            {from}
            {session ? (
              <button
                type="button"
                className="truncate"
                title="Show this session"
                onClick={() => go({ screen: "Sessions", within: approval.project, session })}
              >
                <Verbatim text={asker} />
              </button>
            ) : (
              <strong className="truncate">
                <Verbatim text={asker} />
              </strong>
            )}
            {asking?.status === "CLOSED" && !since && <span>({statusLabel(asking).toLowerCase()})</span>}
            {session && project && (
              <span className="truncate card-project">
                in <ProjectName project={project} hasHost={false} />
              </span>
            )}
            <span>
              · <Ago at={approval.asked_at} />
              {times_asked > 1 && ` · ${times_asked} times`}
            </span>
          </span>
          {since && open ? (
            <Mark look={notReachable(since)} />
          ) : state === "WAITING" && deadline ? (
            <TimeLeft deadline={deadline} />
          ) : (
            <Outcome approval={approval} />
          )}
        </header>
        <Subject {...approval} />
        <Facts>
          <Grounds {...approval} />
          {Undo && <Fact label="Undo">{typeof Undo === "string" ? Undo : <Undo {...approval} />}</Fact>}
        </Facts>
        {!open && Settled && <Settled {...approval} />}
        {open ? (
          <Buttons approval={approval} />
        ) : (
          <div className="card-row faint" role="status">
            {outcomeOf(approval).meaning}
          </div>
        )}
      </article>
    </OnHost>
  );
}
