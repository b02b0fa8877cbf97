import type { ReactElement } from "react";
import { Button } from "../../../design/Button";
import { Failure } from "../../../design/Failure";
import { useDraft } from "../../../design/text/useDraft";
import { ruleOnRecord } from "../../../estate/ledger";
import { useCommand } from "../../../estate/useCommand";

const WORDS = {
  refute: { act: "Refute", prompt: "What shows that it is wrong?" },
  close: { act: "Close", prompt: "What settled it?" },
};

interface RulingFormProps {
  project: string;
  id: string;
  ruling: keyof typeof WORDS;
  onDone: () => void;
}

/** Neither ruling can be taken back, so each takes a second step, which also asks why. */
export function RulingForm({ project, id, ruling, onDone }: RulingFormProps): ReactElement {
  const [why, setWhy] = useDraft(`ruling:${project}:${id}`);
  const rule = useCommand(async () => {
    await ruleOnRecord(project, id, ruling, why.trim() || null);
    setWhy("");
    onDone();
  });
  return (
    <>
      <form
        className="composer"
        onSubmit={(event) => {
          event.preventDefault();
          if (!rule.isPending) rule.mutate();
        }}
      >
        <input
          className="field"
          aria-label={`Why ${ruling} ${id}`}
          placeholder={WORDS[ruling].prompt}
          autoComplete="off"
          // biome-ignore lint/a11y/noAutofocus: the button that opened the form is gone, and the focus with it.
          autoFocus
          value={why}
          onChange={(event) => setWhy(event.target.value)}
        />
        <Button variant="quiet" onClick={onDone}>
          Cancel
        </Button>
        <Button type="submit" variant="primary" disabledBecause={rule.isPending && "Saving"}>
          {WORDS[ruling].act} {id}
        </Button>
      </form>
      <Failure error={rule.error} />
    </>
  );
}
