import { ArrowRightLeft, Play } from "lucide-react";
import type { ReactElement } from "react";
import type { Launch, Session } from "../../../bindings";
import { Button } from "../../../design/Button";
import { Failure } from "../../../design/Failure";
import { MessageButton } from "../../../entities/message/MessageButton";
import { OpenMenu } from "../../../entities/opener/OpenMenu";
import { draftHandoff } from "../../../estate/handoffs";
import { resumeSession } from "../../../estate/launches";
import { useCommand } from "../../../estate/useCommand";
import { useNavigation } from "../../../navigation/place";

interface NextStepsProps {
  session: Session;
  onResumed: (launch: Launch) => void;
}

/** The ways in which a session's work goes on: in a successor, or in the same conversation. */
export function NextSteps({ session, onResumed }: NextStepsProps): ReactElement {
  const { id, title, status, fence, is_history } = session;
  const { go } = useNavigation();
  const draft = useCommand(draftHandoff);
  const resume = useCommand(resumeSession);
  const show = (item: string): void => go({ screen: "Handoffs", item });
  return (
    <>
      <Failure error={draft.error ?? resume.error} />
      <div className="inspector-buttons">
        <Button
          icon={ArrowRightLeft}
          data-press="hand off"
          disabledBecause={
            is_history
              ? "Watchbill saw none of its work. Resume it first"
              : draft.isPending && "Drafting the handoff"
          }
          onClick={() =>
            fence ? show(fence.handoff) : draft.mutate(id, { onSuccess: ({ id }) => show(id) })
          }
        >
          {fence ? "See its handoff" : "Hand off"}
        </Button>
        {status !== "CLOSED" && <MessageButton peer={{ id, name: title, status }} />}
        {status === "CLOSED" && (
          <Button
            icon={Play}
            data-press="resume"
            disabledBecause={resume.isPending && "Starting"}
            onClick={() => resume.mutate(id, { onSuccess: onResumed })}
          >
            Resume
          </Button>
        )}
        <OpenMenu checkout={{ of: "session", id }} session={session} />
      </div>
    </>
  );
}
