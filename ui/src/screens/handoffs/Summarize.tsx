import { Sparkles } from "lucide-react";
import type { ReactElement } from "react";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { useAdviceSettings } from "../../estate/advice";
import { summarizeHandoff } from "../../estate/handoffEdits";
import { useCommand } from "../../estate/useCommand";
import type { Edits } from "./useEdits";

/** Draws nothing unless the owner has set up a model. */
export function Summarize({ edits }: { edits: Edits }): ReactElement | null {
  const adviser = useAdviceSettings().data?.adviser;
  // What has just been unticked must not be sent.
  const summarize = useCommand(() => edits.flush().then(({ id }) => summarizeHandoff(id)));
  if (!adviser) return null;
  return (
    <>
      <div className="handoff-summarize">
        <Button
          icon={Sparkles}
          disabledBecause={summarize.isPending && "The model is writing"}
          onClick={() => summarize.mutate()}
        >
          {summarize.isPending ? "Summarizing…" : "Add a summary"}
        </Button>
        <p>
          Sends the preview and the end of the conversation to {adviser.model} at {adviser.endpoint}.
        </p>
      </div>
      <Failure error={summarize.error} />
    </>
  );
}
