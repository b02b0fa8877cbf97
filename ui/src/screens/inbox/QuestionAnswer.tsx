import type { ReactElement } from "react";
import type { Approval } from "../../bindings";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { useDraft } from "../../design/text/useDraft";
import { Verbatim } from "../../design/Verbatim";
import { answerQuestion, declineRequest } from "../../estate/inbox";
import { useCommand } from "../../estate/useCommand";

export function QuestionAnswer({ approval: { id, digest, choices } }: { approval: Approval }): ReactElement {
  const [words, setWords] = useDraft(`answer:${id}`);
  const typed = words.trim();
  const settle = useCommand(async (answer: string | null) => {
    await (answer === null ? declineRequest(id, digest, typed || null) : answerQuestion(id, digest, answer));
    setWords("");
  });
  const sent = (settle.isPending || settle.isSuccess) && "Your answer is on its way";
  return (
    <>
      <Choices
        choices={choices}
        disabledBecause={sent}
        onChoose={(choice) => settle.mutate(typed ? `${choice}\n${typed}` : choice)}
      />
      <div className="card-row">
        <input
          className="field"
          aria-label="Your answer"
          placeholder={choices.length > 0 ? "Add to your choice, or answer in your own words" : "Your answer"}
          autoComplete="off"
          value={words}
          onChange={(event) => setWords(event.target.value)}
        />
        <Button
          title="Tells the session that you give no answer"
          disabledBecause={sent}
          onClick={() => settle.mutate(null)}
        >
          Decline
        </Button>
        <Button
          disabledBecause={sent || (!typed && "Write an answer first")}
          onClick={() => settle.mutate(typed)}
        >
          Send answer
        </Button>
      </div>
      <Failure error={settle.error} />
    </>
  );
}

interface ChoicesProps {
  choices: string[];
  disabledBecause: string | false;
  onChoose?: (choice: string) => void;
}

/** They are the session's words, so none is drawn as the default. */
export function Choices({ choices, disabledBecause, onChoose }: ChoicesProps): ReactElement | null {
  if (choices.length === 0) return null;
  return (
    <div className="card-choices">
      {[...new Set(choices)].map((choice) => (
        <Button key={choice} disabledBecause={disabledBecause} onClick={() => onChoose?.(choice)}>
          <span>
            <Verbatim text={choice} />
          </span>
        </Button>
      ))}
    </div>
  );
}
