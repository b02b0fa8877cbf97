import { CircleAlert, Lock } from "lucide-react";
import type { ReactElement } from "react";
import type { Handoff } from "../../bindings";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { Notice } from "../../design/Notice";
import { plural } from "../../design/text/plural";
import { approveMove, approveRotation, sealHandoff } from "../../estate/handoffEdits";
import { useCommand } from "../../estate/useCommand";
import { Reopen } from "./Reopen";
import { SuccessorChoice, useHeir } from "./SuccessorChoice";
import { type Edits, isTooLarge } from "./useEdits";

/** All of a draft but the owner's own words and ticks, which they need not see come back. */
const offered = ({ sections }: Handoff): string =>
  JSON.stringify(sections.map(({ seen, claims }) => [seen, claims.map(({ key, text }) => [key, text])]));

/** Deliberately not a form, so that Enter in a field can approve nothing. */
export function Decision({ handoff, edits }: { handoff: Handoff; edits: Edits }): ReactElement {
  const { id, state, words, most_words } = handoff;
  const [heir, setHeir] = useHeir(handoff);
  const decide = useCommand(async (act: "seal" | "approve") => {
    const saved = await edits.flush();
    if (offered(saved) !== offered(handoff)) {
      throw new Error("The draft changed as you pressed. Nothing was sealed or sent. Read it again.");
    }
    const { digest } = saved;
    if (act === "seal") await sealHandoff(id, digest);
    // What is on screen, and not what the source's host now says that it holds.
    else if (heir.by === "launch" && heir.to)
      await approveMove(id, handoff.markdown, heir.to, heir.harness, heir.model);
    else await approveRotation(id, digest, heir);
  });
  const approved = decide.isSuccess && decide.variables === "approve";
  const isRefused = state === "DRAFT" && isTooLarge(edits.error);
  const excess =
    words > most_words
      ? `${plural(words - most_words, "word")} too long`
      : isRefused && "too long with your words";
  const tooLong = excess && `It is ${excess}. Untick something, or shorten your words`;
  const blocked = ((decide.isPending || approved) && "Your answer is on its way") || tooLong;

  return (
    <>
      {edits.error && !isTooLarge(edits.error) && (
        <Notice
          tone="danger"
          icon={CircleAlert}
          actions={state === "DRAFT" && <Button onClick={edits.retry}>Try again</Button>}
        >
          <strong>Your last change is not in the handoff.</strong> {edits.error.message} What you typed is
          kept.
        </Notice>
      )}
      <Failure error={decide.error === edits.error ? null : decide.error} />
      <div className="handoff-decision">
        {state === "SEALED" ? (
          <Reopen handoff={handoff} onDone={decide.reset} />
        ) : (
          <Button
            icon={Lock}
            data-show="seal"
            title="Fixes the text as you see it, and starts nothing"
            disabledBecause={blocked}
            onClick={({ detail: clicks }) => clicks > 1 || decide.mutate("seal")}
          >
            Seal
          </Button>
        )}
        <span className="spacer handoff-too-long">{excess && `It is ${excess}`}</span>
        <SuccessorChoice handoff={handoff} heir={heir} onChange={setHeir} />
        <Button
          variant="primary"
          data-show="approve rotation"
          title="Seals the handoff, stops its source from writing, and gives it to this one successor"
          disabledBecause={blocked}
          onClick={({ detail: clicks }) => clicks > 1 || decide.mutate("approve")}
        >
          Approve rotation
        </Button>
      </div>
    </>
  );
}
