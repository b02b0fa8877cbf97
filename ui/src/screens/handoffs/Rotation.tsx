import { ArrowRight, Check, GitCompareArrows } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import type { Handoff } from "../../bindings";
import { Ago } from "../../design/Ago";
import { Button } from "../../design/Button";
import { Notice } from "../../design/Notice";
import { Verbatim } from "../../design/Verbatim";
import { HostBadge } from "../../entities/host/HostBadge";
import { shortThread } from "../../entities/session/status";
import { otherEnd, useHandoffs } from "../../estate/handoffs";
import { useSessions } from "../../estate/sessions";
import { useNavigation } from "../../navigation/place";
import { AwaitedSuccessor } from "./AwaitedSuccessor";
import { Landing, LinkDown } from "./Move";
import { placeName } from "./SuccessorChoice";

interface Step {
  title: string;
  /** When it was read back. */
  at: string | null;
  /** For a step that is confirmed with no time. */
  isDone?: boolean;
  done: ReactNode;
  /** Shown while it is the step that is waited for. */
  awaited?: ReactNode;
}

export function Rotation({ handoff }: { handoff: Handoff }): ReactElement {
  const { go } = useNavigation();
  const { state, steps, drift, heir } = handoff;
  const crossing = handoff.problem ? null : handoff.crossing;
  const listed = useHandoffs().data?.find(({ id }) => id === handoff.id);
  const successorId = handoff.successor ?? (crossing && listed?.successor);
  const successor = useSessions().data?.find(({ id }) => id === successorId);
  const cancelled = state === "CANCELLED";
  const show = successor && (
    <Button onClick={() => go({ screen: "Sessions", session: successor.id })}>
      Show the successor
      <ArrowRight aria-hidden />
    </Button>
  );
  const list: Step[] = [
    {
      title: "You approved",
      at: steps.approved,
      done: <p>The handoff was sealed, and its source stopped from writing.</p>,
    },
    ...(crossing
      ? [
          {
            title: `Its files ${crossing.is_arrival ? "come from" : "go to"} ${placeName(otherEnd(crossing))}`,
            at: null,
            isDone: Boolean(crossing.folder),
            done: <Landing crossing={crossing} />,
            awaited: <Landing crossing={crossing} />,
          },
        ]
      : []),
    {
      title: "One successor reports in",
      at: steps.successor_seen,
      done: successor && (
        <p>
          <Verbatim text={crossing ? successor.plain_title : successor.title} />{" "}
          <code>{shortThread(successor)}</code> <HostBadge of={successor.id} />
        </p>
      ),
      awaited: <AwaitedSuccessor handoff={handoff} />,
    },
    {
      title: "It reads the handoff and acknowledges",
      at: steps.acknowledged,
      done: <p>It gave back the sealed digest.</p>,
      awaited: (
        <>
          <p>
            {steps.delivered
              ? "It has the whole handoff. Until it gives back the digest, it can only read."
              : "It has not read the handoff yet, and can’t write."}
            {heir?.by !== "launch" && " If it is idle, give it any prompt in its terminal."}
          </p>
          {show}
        </>
      ),
    },
    {
      title: "The work moves",
      at: steps.moved,
      done: (
        <>
          <p>
            {crossing ? "The successor can write." : "Its role, its task and its leases are the successor’s."}{" "}
            The source is archived, and its writes are refused.
          </p>
          {show}
        </>
      ),
    },
  ];
  const isDone = (step: Step): boolean => step.isDone ?? step.at !== null;
  const current = cancelled ? undefined : list.find((step) => !isDone(step));

  return (
    <section className="handoff-pane" aria-label="Rotation">
      <header>
        <div>
          <h2>Rotation</h2>
          <p>
            {cancelled
              ? "Cancelled. The work stayed with its source."
              : "A step is ticked once it is read back."}
          </p>
        </div>
      </header>
      <div className="handoff-scroll">
        {crossing && current && <LinkDown id={handoff.id} crossing={crossing} />}
        <ol className="rotation-steps" aria-live="polite">
          {list.map((step, index) => (
            <li
              key={step.title}
              data-done={isDone(step) ? "" : undefined}
              aria-current={step === current && "step"}
            >
              <span className="rotation-mark">{isDone(step) ? <Check aria-label="Done" /> : index + 1}</span>
              <div>
                <h3>
                  {step.title}
                  {step.at && <Ago at={step.at} />}
                </h3>
                {isDone(step) ? step.done : step === current && step.awaited}
              </div>
            </li>
          ))}
        </ol>
        {drift.length > 0 && (
          <Notice tone="attention" icon={GitCompareArrows}>
            <strong>Changed since it was drafted.</strong> The successor is told too.
            <ul className="rotation-drift">
              {drift.map((change) => (
                <li key={change}>
                  <Verbatim text={change} />
                </li>
              ))}
            </ul>
          </Notice>
        )}
      </div>
    </section>
  );
}
