import { ArrowRight } from "lucide-react";
import type { ReactElement } from "react";
import type { Session } from "../../../bindings";
import { Ago } from "../../../design/Ago";
import { Button } from "../../../design/Button";
import { Verbatim } from "../../../design/Verbatim";
import { JumpButton } from "../../../entities/opener/JumpButton";
import { useInbox } from "../../../estate/inbox";
import { useNavigation } from "../../../navigation/place";

/** What the session is at now and, if it waits for the owner, where to answer it. */
export function Doing({ session }: { session: Session }): ReactElement | null {
  const { go } = useNavigation();
  const asking = useInbox().data?.open.find((it) => it.session === session.id && it.kind !== "loss");
  const blocked = session.status === "BLOCKED";
  if (!session.action && !session.turn_started_at && !asking) return null;
  return (
    <div className="inspector-doing" data-tone={blocked ? "attention" : "neutral"}>
      {session.action && (
        <p className="inspector-action">
          <Verbatim text={session.action} />
        </p>
      )}
      {asking ? (
        <Button icon={ArrowRight} onClick={() => go({ screen: "Inbox", intent: [`card ${asking.id}`] })}>
          {asking.kind === "question" ? "Answer its question" : "Review its request"}
        </Button>
      ) : blocked ? (
        <>
          <p className="faint">Answer it in {session.terminal ? "the Terminal tab" : "its own terminal"}.</p>
          <JumpButton session={session} />
        </>
      ) : (
        session.turn_started_at && (
          <p className="faint">
            This turn began <Ago at={session.turn_started_at} />
          </p>
        )
      )}
    </div>
  );
}
