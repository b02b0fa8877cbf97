import type { ReactElement } from "react";
import type { Approval } from "../../bindings";
import { useSession } from "../../estate/sessions";
import { JumpButton } from "../opener/JumpButton";
import { Asked } from "./Asked";
import { canBeAnswered } from "./answers";
import { PlanAnswer } from "./PlanAnswer";
import { QuestionForm } from "./QuestionForm";

/** An open question or plan, in full, with the way to answer it. */
export function Asking({ approval }: { approval: Approval }): ReactElement {
  const isOpen = canBeAnswered(approval);
  if (isOpen && approval.act === "question") return <QuestionForm {...approval} />;
  return (
    <>
      <Asked {...approval} />
      {isOpen ? <PlanAnswer {...approval} /> : <Elsewhere {...approval} />}
    </>
  );
}

function Elsewhere(approval: Approval): ReactElement {
  const session = useSession(approval.session);
  return (
    <div className="asking-buttons">
      <span className="spacer faint">
        It can’t be answered from here any more. Answer it in its terminal.
      </span>
      {session && <JumpButton session={session} />}
    </div>
  );
}
