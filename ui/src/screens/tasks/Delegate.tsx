import { Hourglass, MessageSquareDashed, Send } from "lucide-react";
import type { ReactElement } from "react";
import type { Attempt, TaskDetail } from "../../bindings";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { Notice } from "../../design/Notice";
import { Section } from "../../design/Section";
import { Verbatim } from "../../design/Verbatim";
import { Working } from "../../design/Working";
import { LaunchStatus } from "../../entities/launch/LaunchStatus";
import { recallTask, useConditions, useSend } from "../../estate/delegation";
import { useLaunches } from "../../estate/launches";
import { useSessions } from "../../estate/sessions";
import { useCommand } from "../../estate/useCommand";
import { useNavigation } from "../../navigation/place";
import { Conditions, unmet } from "./Conditions";
import { PartyChoice, useParties } from "./PartyChoice";
import "./delegate.css";

/** Gets a task to a worker. It draws nothing once a hook has delivered it. */
export function Delegate({ detail }: { detail: TaskDetail }): ReactElement | null {
  const last = detail.task.attempts.at(-1);
  if (detail.state !== "READY" && detail.state !== "PENDING") return null;
  if (detail.task.runner) return <Working>Trying the verifier, and making the checkout ready</Working>;
  return last && detail.standing === "RUNNING" ? (
    <OnItsWay detail={detail} attempt={last} />
  ) : (
    <Choose detail={detail} />
  );
}

function Choose({ detail }: { detail: TaskDetail }): ReactElement {
  const [parties, setParties, forgetParties] = useParties(
    detail.project,
    `delegate:${detail.project}:${detail.id}`,
    detail.task.spec.harness,
  );
  const conditions = useConditions(detail, parties);
  const { send, isSending, error } = useSend(detail);
  return (
    <Section title="Delegate" about="All five conditions are read afresh as you delegate.">
      <div className="panel delegate">
        <div>
          <PartyChoice project={detail.project} parties={parties} onChange={setParties} />
        </div>
        <Conditions conditions={conditions.data} />
        <footer>
          <Button
            variant="primary"
            icon={Send}
            data-show="act Delegate"
            disabledBecause={(isSending && "It is being delegated") || unmet(conditions.data)}
            onClick={() => {
              forgetParties();
              send(detail, parties);
            }}
          >
            Delegate
          </Button>
        </footer>
      </div>
      {isSending && <Working>Trying the verifier, making the checkout ready, and delegating</Working>}
      <Failure error={error ?? conditions.error} />
    </Section>
  );
}

function OnItsWay({ detail, attempt }: { detail: TaskDetail; attempt: Attempt }): ReactElement {
  const { go } = useNavigation();
  const recall = useCommand(() => recallTask(detail.project, detail.id));
  const worker = useSessions().data?.find(({ id }) => id === attempt.worker);
  const launch = useLaunches().data?.find(({ id }) => id === attempt.launch);
  // Whether it was woken is known only once the delegation has returned.
  const { isSending } = useSend(detail);
  const waits = detail.next.action === "prompt" && !isSending;
  const actions = (
    <>
      {worker && (
        <Button onClick={() => go({ screen: "Sessions", session: worker.id })}>Show the worker</Button>
      )}
      <Button
        data-show="act Recall"
        title="Takes the task back, so that it can go to another worker"
        disabledBecause={recall.isPending && "It is being recalled"}
        onClick={() => recall.mutate()}
      >
        Recall
      </Button>
    </>
  );
  return (
    <section className="section" aria-label="Delivery">
      <Notice
        tone={waits ? "attention" : "accent"}
        icon={waits ? MessageSquareDashed : Hourglass}
        actions={actions}
      >
        <strong>Not delivered yet</strong>
        <p>
          {worker ? <Verbatim text={worker.title} /> : "Its worker"}
          {waits
            ? " could not be woken, so the task waits for its next prompt."
            : attempt.worker
              ? " gets it with its next hook."
              : " is starting, and gets it on reporting in."}
        </p>
      </Notice>
      <Failure error={recall.error} />
      {launch && launch.state !== "STARTING" && <LaunchStatus launch={launch} />}
    </section>
  );
}
