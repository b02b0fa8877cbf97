import { LockOpen } from "lucide-react";
import type { ReactElement } from "react";
import type { Handoff } from "../../bindings";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { reopenHandoff } from "../../estate/handoffEdits";
import { useCommand } from "../../estate/useCommand";
import { useNavigation } from "../../navigation/place";

export function Reopen({ handoff, onDone }: { handoff: Handoff; onDone?: () => void }): ReactElement {
  const { go } = useNavigation();
  const reopen = useCommand(async () => {
    const { id } = await reopenHandoff(handoff.id);
    onDone?.();
    // A cancelled one stays in the history, and its draft is a new handoff.
    if (id !== handoff.id) go({ item: id });
  });
  return (
    <>
      <Button
        icon={LockOpen}
        title="Makes it a draft again, with your words and ticks"
        disabledBecause={reopen.isPending && "It is being reopened"}
        onClick={({ detail: clicks }) => clicks > 1 || reopen.mutate()}
      >
        Reopen
      </Button>
      <Failure error={reopen.error} />
    </>
  );
}
