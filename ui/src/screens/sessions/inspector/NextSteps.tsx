import { ArrowRightLeft, ShieldCheck } from "lucide-react";
import type { ReactElement } from "react";
import type { Launch, Session } from "../../../bindings";
import { Button } from "../../../design/Button";
import { Failure } from "../../../design/Failure";
import { OpenMenu } from "../../../entities/opener/OpenMenu";
import { draftHandoff } from "../../../estate/handoffs";
import { useCommand } from "../../../estate/useCommand";
import { useOwnWork } from "../../../estate/writing";
import { useNavigation } from "../../../navigation/place";
import { placeOfForm } from "../../../navigation/tasks";
import { Resume } from "./Resume";
import { Steer } from "./Steer";

interface NextStepsProps {
  session: Session;
  onResumed: (launch: Launch) => void;
}

/** The ways in which a session's work stops or goes on, under every tab. */
export function NextSteps({ session, onResumed }: NextStepsProps): ReactElement {
  const { id, project, status, fence, is_history } = session;
  const { go } = useNavigation();
  const draft = useCommand(draftHandoff);
  const work = useOwnWork(session).data;
  const show = (item: string): void => go({ screen: "Handoffs", item });
  return (
    <footer>
      <Failure error={draft.error} />
      {status === "CLOSED" ? <Resume id={id} onResumed={onResumed} /> : <Steer session={session} />}
      <Button
        icon={ArrowRightLeft}
        data-press="hand off"
        disabledBecause={
          is_history
            ? "Watchbill saw none of its work. Resume it first"
            : draft.isPending && "Drafting the handoff"
        }
        onClick={() => (fence ? show(fence.handoff) : draft.mutate(id, { onSuccess: ({ id }) => show(id) }))}
      >
        {fence ? "See its handoff" : "Hand off"}
      </Button>
      {work && (
        <Button
          icon={ShieldCheck}
          title={`Makes a task of its work, to be checked and merged into ${work.target}`}
          disabledBecause={
            status !== "CLOSED" && session.turn_started_at !== null && "Wait until its turn has ended"
          }
          onClick={() => go(placeOfForm({ purpose: "adopt", project, id }))}
        >
          Audit its work…
        </Button>
      )}
      <OpenMenu checkout={{ of: "session", id }} session={session} />
    </footer>
  );
}
