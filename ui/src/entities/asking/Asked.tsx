import type { ReactElement } from "react";
import type { Approval } from "../../bindings";
import { Marked } from "../../design/Marked";
import { Markdown } from "../../design/markdown/Markdown";
import "./asking.css";

/** A plan, or questions with any answers that they got, in full and only to read. */
export function Asked({ act, detail, questions = [], answers = [] }: Approval): ReactElement {
  if (act === "plan" || questions.length === 0) return <Markdown text={detail} />;
  return (
    <div className="questions">
      {questions.map(({ text, options }, index) => (
        <div key={text} className="question">
          <p className="question-text">
            <Marked text={text} />
          </p>
          {options.map(({ label, description }) => (
            <div key={label} className="option">
              <span>
                <Marked text={label} />
              </span>
              <small>
                <Marked text={description} />
              </small>
            </div>
          ))}
          {answers[index] && (
            <p className="question-answer">
              <span className="faint">Your answer:</span> <Marked text={answers[index]} />
            </p>
          )}
        </div>
      ))}
    </div>
  );
}
