import { type LucideIcon, Square, SquareCheck, SquareDot } from "lucide-react";
import type { ReactElement } from "react";
import type { Checkpoint, TodoState } from "../../../bindings";
import { Ago } from "../../../design/Ago";
import { Fact, Facts } from "../../../design/Facts";
import { Verbatim } from "../../../design/Verbatim";

const TODOS: Record<TodoState, { label: string; icon: LucideIcon }> = {
  pending: { label: "To do", icon: Square },
  in_progress: { label: "In progress", icon: SquareDot },
  done: { label: "Said to be done", icon: SquareCheck },
};

export function CheckpointView({
  checkpoint: { at, plan, touched },
}: {
  checkpoint: Checkpoint;
}): ReactElement {
  return (
    <section aria-label="Checkpoint">
      <header>
        <h3 className="section-title">Checkpoint</h3>
        <Ago at={at} />
      </header>
      <Facts>
        <Fact label="Its goal">
          {plan.goal ? <Verbatim text={plan.goal} /> : <span className="faint">Not stated</span>}
        </Fact>
        {touched.length > 0 && (
          <Fact label="Touched">
            <code>
              <Verbatim text={touched.join("\n")} />
            </code>
          </Fact>
        )}
      </Facts>
      <ul>
        {plan.todos.map(({ id, text, state }) => {
          const { label, icon: Icon } = TODOS[state];
          return (
            <li key={id ?? text} className="todo">
              <Icon role="img" aria-label={label} />
              <span>
                <Verbatim text={text} />
              </span>
            </li>
          );
        })}
      </ul>
    </section>
  );
}
