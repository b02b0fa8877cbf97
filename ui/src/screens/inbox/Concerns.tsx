import { ArrowRightLeft, CircleAlert, CircleSlash, MessageCircleQuestion, Target } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Concern, ConcernKind } from "../../bindings";
import { Ago } from "../../design/Ago";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import type { Look } from "../../design/look";
import { Mark } from "../../design/Mark";
import { Verbatim } from "../../design/Verbatim";
import { OnHost } from "../../entities/host/OnHost";
import { NOT_REACHABLE, notReachable } from "../../entities/host/reach";
import { LaunchStatus } from "../../entities/launch/LaunchStatus";
import { LAUNCH_STATES } from "../../entities/launch/states";
import { JumpButton } from "../../entities/opener/JumpButton";
import { ProjectName } from "../../entities/project/ProjectName";
import { Action } from "../../entities/session/Action";
import { AT_USAGE_LIMIT } from "../../entities/session/stop";
import { GATES, HEALTHS } from "../../entities/session/vitals";
import { hostOf, useUnreachableSince } from "../../estate/hosts";
import { dismissConcern } from "../../estate/inbox";
import { resumeSession, useLaunches } from "../../estate/launches";
import { useSession } from "../../estate/sessions";
import { useCommand } from "../../estate/useCommand";
import { useNavigation } from "../../navigation/place";
import { useProjectToName } from "./names";

/** The most pressing first. */
const LOOKS: Record<ConcernKind, Look> = {
  waiting: { label: "Needs you", icon: MessageCircleQuestion, tone: "attention" },
  died: { label: "Died mid-work", icon: CircleSlash, tone: "danger" },
  handoff: { label: "Handoff stalled", icon: ArrowRightLeft, tone: "attention" },
  launch: { label: "Not started", icon: CircleAlert, tone: "attention" },
  red: GATES.RED,
  past_limit: HEALTHS.ROTATE_REQUIRED,
  usage_limit: AT_USAGE_LIMIT,
  goal: { label: "Goal changed", icon: Target, tone: "attention" },
};

const KINDS = Object.keys(LOOKS);

/** What waits for the owner and has no yes or no. */
export function Concerns({ concerns }: { concerns: Concern[] }): ReactElement | null {
  if (concerns.length === 0) return null;
  return (
    <section className="concerns" aria-label="Needs a look">
      <h2 className="section-title">
        Needs a look <span>{concerns.length}</span>
      </h2>
      <ul>
        {concerns
          .toSorted((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind))
          .map((concern) => (
            <Row key={`${concern.kind} ${concern.subject ?? concern.session}`} concern={concern} />
          ))}
      </ul>
    </section>
  );
}

function Row({ concern }: { concern: Concern }): ReactElement {
  const { key, kind, subject, detail } = concern;
  const { go } = useNavigation();
  const session = useSession(concern.session);
  const project = useProjectToName(concern.project);
  const launches = useLaunches().data;
  const launch = launches?.find(({ id }) => id === subject);
  const isResuming = launches?.some((it) => it.thread_id === session?.thread_id && it.state !== "FAILED");
  const [isOpen, setOpen] = useState(false);
  const dismiss = useCommand(() => dismissConcern(key, hostOf(concern.project)));
  const resume = useCommand(resumeSession);

  function open(): void {
    if (kind === "launch") setOpen(!isOpen);
    else if (kind === "handoff") go({ screen: "Handoffs", within: concern.project, item: subject });
    else if (kind === "goal")
      go({ screen: "Ledger", within: concern.project, lastProject: concern.project, item: "Goal" });
    else go({ screen: "Sessions", within: concern.project, session: concern.session });
  }

  const since = useUnreachableSince(concern.project);
  const look = launch ? LAUNCH_STATES[launch.state] : LOOKS[kind];
  return (
    <OnHost of={concern.project}>
      <li data-concern={kind}>
        <div className="concern">
          <button type="button" aria-expanded={kind === "launch" ? isOpen : undefined} onClick={open}>
            <Mark look={since ? NOT_REACHABLE : look} title={since ? notReachable(since).label : undefined} />
            <span className="concern-text">
              <strong className="truncate">
                <Verbatim text={session?.title ?? concern.name} />
              </strong>
              {kind === "usage_limit" && session ? (
                <Action session={session} />
              ) : (
                <span className="truncate faint" title={detail}>
                  <Verbatim text={detail} />
                </span>
              )}
            </span>
            <span className="concern-where faint">
              <Ago at={concern.since} />
              {project && (
                <span className="truncate">
                  <ProjectName project={project} />
                </span>
              )}
            </span>
          </button>
          <span className="concern-buttons">
            {kind === "waiting" && session && <JumpButton session={session} />}
            {kind === "handoff" && <Button onClick={open}>Choose a successor</Button>}
            {kind === "goal" && <Button onClick={open}>Review the goal</Button>}
            {kind === "launch" && (
              <Button onClick={open}>{isOpen ? "Hide the launch" : "Show the launch"}</Button>
            )}
            {kind === "died" && (
              <Button
                disabledBecause={(resume.isPending || isResuming) && "It is starting"}
                onClick={() => concern.session && resume.mutate(concern.session)}
              >
                Resume
              </Button>
            )}
            {concern.can_dismiss && (
              <Button
                title="Takes it out of the Inbox, and changes nothing else"
                disabledBecause={dismiss.isPending && "One moment"}
                onClick={() => dismiss.mutate()}
              >
                Dismiss
              </Button>
            )}
          </span>
        </div>
        <Failure error={resume.error ?? dismiss.error} />
        {isOpen && launch && <LaunchStatus launch={launch} />}
      </li>
    </OnHost>
  );
}
