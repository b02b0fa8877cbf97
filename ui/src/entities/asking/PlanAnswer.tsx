import type { ReactElement } from "react";
import type { Approval } from "../../bindings";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { useDraft } from "../../design/text/useDraft";
import { decideRequest } from "../../estate/inbox";
import { useCommand } from "../../estate/useCommand";

export function PlanAnswer({ id, digest, yes_takes_a_key, is_reached_by_keys }: Approval): ReactElement {
  const isElsewhere = yes_takes_a_key && !is_reached_by_keys;
  const [words, setWords] = useDraft(`answer:${id}`);
  const decide = useCommand(async (approve: boolean) => {
    await decideRequest(id, digest, { approve, words: words.trim() ? words : null });
    setWords("");
  });
  const onItsWay = (decide.isPending || decide.isSuccess) && "Your answer is on its way";
  return (
    <>
      <Failure error={decide.error} />
      {isElsewhere && <p className="faint">Its harness takes a yes only in its own terminal.</p>}
      <div className="asking-buttons">
        <input
          className="field"
          aria-label="Your words on the plan"
          placeholder="What to change, or to keep in mind (optional)"
          autoComplete="off"
          value={words}
          onChange={(event) => setWords(event.target.value)}
        />
        <Button disabledBecause={onItsWay} onClick={() => decide.mutate(false)}>
          Keep planning
        </Button>
        <Button disabledBecause={onItsWay} onClick={() => decide.mutate(true)}>
          {isElsewhere ? "Approve in its terminal" : "Approve plan"}
        </Button>
      </div>
    </>
  );
}
