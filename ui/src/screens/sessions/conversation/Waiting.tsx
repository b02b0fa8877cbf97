import { ArrowRight } from "lucide-react";
import type { ReactElement } from "react";
import type { Approval, Session } from "../../../bindings";
import { Ago } from "../../../design/Ago";
import { Button } from "../../../design/Button";
import { Verbatim } from "../../../design/Verbatim";
import { Asking } from "../../../entities/asking/Asking";
import { isAsking } from "../../../entities/asking/answers";
import { JumpButton } from "../../../entities/opener/JumpButton";
import { stopOf } from "../../../entities/session/stop";
import { useInbox } from "../../../estate/inbox";
import { useNavigation } from "../../../navigation/place";
import { StopNotice } from "../quota/StopNotice";

/** All that the session waits for, with the way to answer each. */
export function Waiting({ session }: { session: Session }): ReactElement | null {
  const open = useInbox().data?.open.filter((request) => request.session === session.id) ?? [];
  const stop = stopOf(session);
  const isInTerminal = session.status === "BLOCKED" && !open.some(({ state }) => state === "WAITING");
  if (open.length === 0 && !stop && !isInTerminal) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
    <section className="waiting" aria-label="What it waits for" tabIndex={0}>
      {stop && <StopNotice session={session} stop={stop} />}
      {open.map((request) =>
        isAsking(request) ? (
          <div key={request.id} className="waiting-card">
            <h3 className="section-title">{request.act === "plan" ? "Its plan" : "It asks you"}</h3>
            <Asking approval={request} />
          </div>
        ) : (
          <Request key={request.id} {...request} />
        ),
      )}
      {isInTerminal && (
        <div className="inspector-doing" data-tone="attention">
          <p className="inspector-action">
            <Verbatim text={session.action ?? "It waits for you."} />
          </p>
          <p className="faint">Answer it in {session.terminal ? "the Terminal tab" : "its own terminal"}.</p>
          <JumpButton session={session} />
        </div>
      )}
    </section>
  );
}

/** It is decided in the Inbox, whose card has all the grounds. */
function Request({ id, kind, summary }: Approval): ReactElement {
  const { go } = useNavigation();
  const label =
    kind === "question" ? "Go to its question" : kind === "loss" ? "See what was lost" : "Review its request";
  return (
    <div className="inspector-doing" data-tone="attention">
      <p className="inspector-action">
        <Verbatim text={summary} />
      </p>
      <Button icon={ArrowRight} onClick={() => go({ screen: "Inbox", intent: [`card ${id}`] })}>
        {label}
      </Button>
    </div>
  );
}

/** What a working session is at, in one line. */
export function Doing({
  session: { status, action, turn_started_at },
}: {
  session: Session;
}): ReactElement | null {
  if (status !== "ACTIVE") return null;
  return (
    <p className="doing">
      <span className="truncate spacer">
        <Verbatim text={action ?? ""} />
      </span>
      {turn_started_at && (
        <span>
          Turn began <Ago at={turn_started_at} />
        </span>
      )}
    </p>
  );
}
