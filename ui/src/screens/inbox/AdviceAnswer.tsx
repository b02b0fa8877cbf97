import type { ReactElement } from "react";
import type { Approval } from "../../bindings";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { grantAdvice } from "../../estate/advice";
import { whyOnlyHere } from "../../estate/hosts";
import { decideRequest } from "../../estate/inbox";
import { useCommand } from "../../estate/useCommand";

type Choice = "decline" | "once" | "session";

export function AdviceAnswer({ approval: { id, digest, session } }: { approval: Approval }): ReactElement {
  const decide = useCommand<unknown, Choice>((choice) =>
    choice === "session"
      ? grantAdvice(id, digest)
      : decideRequest(id, digest, { approve: choice === "once", words: null }),
  );
  const sent = (decide.isPending || decide.isSuccess) && "Your answer is on its way";
  return (
    <>
      <div className="card-row">
        <span className="spacer" />
        <Button disabledBecause={sent} onClick={() => decide.mutate("decline")}>
          Decline
        </Button>
        {session && (
          <Button
            title="It can then ask about any peer without a card, until it closes or you revoke that in Settings"
            disabledBecause={whyOnlyHere(id) || sent}
            onClick={() => decide.mutate("session")}
          >
            Allow for this session
          </Button>
        )}
        <Button disabledBecause={whyOnlyHere(id) || sent} onClick={() => decide.mutate("once")}>
          Allow once
        </Button>
      </div>
      <Failure error={decide.error} />
    </>
  );
}
