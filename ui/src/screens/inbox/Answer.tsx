import type { ReactElement } from "react";
import type { Approval } from "../../bindings";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { useDraft } from "../../design/text/useDraft";
import { decideRequest } from "../../estate/inbox";
import { useSession } from "../../estate/sessions";
import { useCommand } from "../../estate/useCommand";
import { AlwaysAllow } from "./AlwaysAllow";

interface AnswerProps {
  approval: Approval;
  variant: "danger" | "plain";
  /** What approving does once the session has stopped waiting. */
  lateHint?: string;
}

/** Deliberately not a form, so Enter in the field presses neither button, and neither is drawn as the default. */
export function Answer({ approval, variant, lateHint }: AnswerProps): ReactElement {
  const { id, session, digest, act, state } = approval;
  const [words, setWords] = useDraft(`answer:${id}`);
  const decide = useCommand(async (approve: boolean) => {
    await decideRequest(id, digest, { approve, words: words.trim() || null });
    setWords("");
  });
  const hasEnded = useSession(session)?.status === "CLOSED";
  const sent = (decide.isPending || decide.isSuccess) && "Your answer is on its way";
  return (
    <>
      <div className="card-row">
        {session ? (
          <input
            className="field"
            aria-label="Your words to the session"
            placeholder={
              hasEnded
                ? "It has ended, and hears of this only if you resume it"
                : "Tell it why, or what to do instead (optional)"
            }
            autoComplete="off"
            value={words}
            onChange={(event) => setWords(event.target.value)}
          />
        ) : (
          <span className="spacer" />
        )}
        <AlwaysAllow approval={approval} />
        <Button disabledBecause={sent} onClick={() => decide.mutate(false)}>
          Deny
        </Button>
        <Button
          variant={variant}
          title={state === "UNANSWERED" ? lateHint : undefined}
          disabledBecause={sent}
          onClick={() => decide.mutate(true)}
        >
          Approve {act}
        </Button>
      </div>
      <Failure error={decide.error} />
    </>
  );
}
