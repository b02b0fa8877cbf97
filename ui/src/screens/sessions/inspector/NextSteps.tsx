import { ArrowRightLeft } from "lucide-react";
import type { ReactElement } from "react";
import type { Launch, Session } from "../../../bindings";
import { Button } from "../../../design/Button";
import { Failure } from "../../../design/Failure";
import { OpenMenu } from "../../../entities/opener/OpenMenu";
import { draftHandoff } from "../../../estate/handoffs";
import { useCommand } from "../../../estate/useCommand";
import { useNavigation } from "../../../navigation/place";
import { Resume } from "./Resume";
import { Steer } from "./Steer";

interface NextStepsProps {
  session: Session;
  onResumed: (launch: Launch) => void;
}

/** The ways in which a session's work stops or goes on, under every tab. */
export function NextSteps({ session, onResumed }: NextStepsProps): ReactElement {
  const { id, status, fence, is_history } = session;
  const { go } = useNavigation();
  const draft = useCommand(draftHandoff);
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
      <OpenMenu checkout={{ of: "session", id }} session={session} />
    </footer>
  );
}
