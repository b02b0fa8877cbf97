import { Square } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Session, Support } from "../../../bindings";
import { Button } from "../../../design/Button";
import { Confirm } from "../../../design/Confirm";
import { Failure } from "../../../design/Failure";
import { Prose } from "../../../design/Prose";
import { closeSession, dismissSession, interruptSession, useSteering } from "../../../estate/steering";
import { useCommand } from "../../../estate/useCommand";

const noteOf = (support?: Support): string | undefined =>
  support && support.level !== "supported" ? support.note : undefined;
const whyNot = (support?: Support): string | false => support?.level === "unsupported" && support.note;

/** The ways to stop a session that has not closed. */
export function Steer({ session: { id, title } }: { session: Session }): ReactElement {
  const { data, error } = useSteering(id);
  const [isClosing, setClosing] = useState(false);
  const command = useCommand((run: (id: string) => Promise<unknown>) => run(id));
  const notNow = (!data && (error?.message ?? "One moment")) || (command.isPending && "One moment");
  const closing = noteOf(data?.close);
  return (
    <>
      <Failure error={command.error} />
      <Button
        icon={Square}
        title={noteOf(data?.interrupt) ?? "Stops this turn. The session stays open"}
        disabledBecause={
          notNow ||
          (data?.is_stopping && "It was interrupted, and has not stopped yet") ||
          whyNot(data?.interrupt)
        }
        onClick={() => command.mutate(interruptSession)}
      >
        {data?.is_stopping ? "Stopping…" : "Interrupt"}
      </Button>
      <Button
        data-press="close session"
        disabledBecause={notNow || whyNot(data?.close)}
        onClick={() => setClosing(true)}
      >
        Close…
      </Button>
      <Button
        title="Puts it away, and ends no process"
        disabledBecause={
          notNow || (!data?.can_be_dismissed && "Only a session that can’t be reached can be dismissed")
        }
        onClick={() => command.mutate(dismissSession)}
      >
        Dismiss
      </Button>
      {isClosing && (
        <Confirm
          title={`Close ${title}?`}
          about="Its agent exits, any turn is cut short, and a queued reply is not delivered. Its files and its conversation stay, and you can resume it."
          confirm="Close the session"
          danger
          doing="Closing it"
          command={() => closeSession(id)}
          onClose={() => setClosing(false)}
        >
          {closing && (
            <p>
              <Prose text={closing} />
            </p>
          )}
        </Confirm>
      )}
    </>
  );
}
