import { type ReactElement, useId } from "react";
import type { AgentQuestion, Approval } from "../../bindings";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { Marked } from "../../design/Marked";
import { useDraftChoice } from "../../design/text/useDraft";
import { answerPrompt } from "../../estate/steering";
import { useCommand } from "../../estate/useCommand";
import { answerOf, type Choice, NO_CHOICE } from "./answers";

/** Not a `form`, and nothing is chosen to begin with, so that a stray Enter answers nothing. */
export function QuestionForm({ id, digest, questions = [] }: Approval): ReactElement {
  const [saved, save, forget] = useDraftChoice<Choice[]>(`choices:${id}`, [], Array.isArray);
  const choices = questions.map((_, index) => saved[index] ?? NO_CHOICE);
  const answers = questions.map((question, index) => answerOf(question, choices[index] ?? NO_CHOICE));
  const answer = useCommand(async () => {
    await answerPrompt(id, digest, answers);
    forget();
  });
  const notYet =
    ((answer.isPending || answer.isSuccess) && "Your answer is on its way") ||
    (answers.includes("") &&
      (answers.length > 1 ? "Answer every question first" : "Choose or write an answer"));
  return (
    <>
      <div className="questions">
        {questions.map((question, index) => (
          <Question
            key={question.text}
            question={question}
            choice={choices[index] ?? NO_CHOICE}
            onChange={(choice) => save(choices.with(index, choice))}
          />
        ))}
      </div>
      <Failure error={answer.error} />
      <div className="asking-buttons">
        {answers.length > 1 && (
          <span className="spacer faint">
            {answers.filter(Boolean).length} of {answers.length} answered
          </span>
        )}
        <Button disabledBecause={notYet} onClick={() => answer.mutate()}>
          Answer
        </Button>
      </div>
    </>
  );
}

interface QuestionProps {
  question: AgentQuestion;
  choice: Choice;
  onChange: (choice: Choice) => void;
}

function Question({ question, choice: { labels, words }, onChange }: QuestionProps): ReactElement {
  const { text, options, is_multiple } = question;
  const group = useId();
  function toggle(label: string, isOn: boolean): void {
    const others = is_multiple ? labels.filter((other) => other !== label) : [];
    onChange({ labels: isOn ? [...others, label] : others, words });
  }
  return (
    <fieldset className="question">
      <legend className="question-text">
        <Marked text={text} />
      </legend>
      {options.map(({ label, description }, index) => (
        <label key={label} className="option">
          <input
            type={is_multiple ? "checkbox" : "radio"}
            name={group}
            aria-labelledby={`${group}-${index}`}
            aria-describedby={`${group}-${index}-about`}
            checked={labels.includes(label)}
            onChange={(event) => toggle(label, event.target.checked)}
          />
          <span id={`${group}-${index}`}>
            <Marked text={label} />
          </span>
          <small id={`${group}-${index}-about`}>
            <Marked text={description} />
          </small>
        </label>
      ))}
      <input
        className="field"
        aria-label="Your own words"
        placeholder={options.length > 0 ? "Or answer in your own words" : "Your answer"}
        autoComplete="off"
        value={words}
        // Starting to type is the only way to let go of a radio button.
        onChange={(event) =>
          onChange({ labels: is_multiple || words ? labels : [], words: event.target.value })
        }
      />
    </fieldset>
  );
}
