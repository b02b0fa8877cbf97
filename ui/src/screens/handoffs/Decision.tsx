import { CircleAlert, Lock } from "lucide-react";
import type { ReactElement } from "react";
import type { Handoff } from "../../bindings";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { Notice } from "../../design/Notice";
import { plural } from "../../design/text/plural";
import { approveRotation, sealHandoff } from "../../estate/handoffEdits";
import { useCommand } from "../../estate/useCommand";
import { SuccessorChoice, useHeir } from "./SuccessorChoice";
import type { Edits } from "./useEdits";

/** Deliberately not a form, so that Enter in a field can approve nothing. */
export function Decision({ handoff, edits }: { handoff: Handoff; edits: Edits }): ReactElement {
  const { id, state, words, most_words } = handoff;
  const [heir, setHeir] = useHeir(handoff);
  const decide = useCommand(async (act: "seal" | "approve") => {
    const digest = await edits.flush();
    return act === "seal" ? sealHandoff(id, digest) : approveRotation(id, digest, heir);
  });
  const approved = decide.isSuccess && decide.variables === "approve";
  const excess = words > most_words && `${plural(words - most_words, "word")} too long`;
  const tooLong = excess && `It is ${excess}. Untick a claim, or shorten your words`;
  const blocked = ((decide.isPending || approved) && "Your answer is on its way") || tooLong;

  return (
    <>
      {edits.error && (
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
        <Button
          icon={Lock}
          data-show="seal"
          title="Fixes the text under its digest, and starts nothing"
          disabledBecause={state === "SEALED" ? "It is sealed already" : blocked}
          onClick={() => decide.mutate("seal")}
        >
          Seal
        </Button>
        <span className="spacer handoff-too-long">{excess}</span>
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
