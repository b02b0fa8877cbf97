import { type ReactElement, useState } from "react";
import { Confirm } from "../../../../design/Confirm";
import { raiseTask } from "../../../../estate/delegation";
import { modelInWords } from "../FrozenTask";
import type { TaskDialogProps } from "./parts";

export function RaiseDialog({ task, onClose }: TaskDialogProps): ReactElement {
  const [typed, setTyped] = useState({ model: "", effort: "", budget: "" });
  const [model, effort] = [typed.model.trim() || null, typed.effort.trim() || null];
  const digits = typed.budget.replace(/[\s,_]/g, "");
  const budget = digits ? Number(digits) : null;
  const labels = { model: "Model", effort: "Effort", budget: "Budget in tokens, over all attempts" };
  return (
    <Confirm
      decline="Not now"
      title={`Raise the model or budget of ${task.id}`}
      about={`Now: ${modelInWords(task.model)}. A raise holds for the next audit and the next worker that is launched. A running session keeps its model. To lower one, edit the task.`}
      confirm="Raise"
      disabledBecause={
        (!/^([1-9]\d{0,8})?$/.test(digits) && "The budget is a whole number, from 1 to 999,999,999") ||
        (!model && !effort && !budget && "Fill in what is to change")
      }
      command={() => raiseTask(task.project, task.id, { model, effort, budget })}
      onClose={onClose}
    >
      {(["model", "effort", "budget"] as const).map((key) => (
        <label key={key}>
          <span className="section-title">{labels[key]}</span>
          <input
            className="field"
            placeholder={key === "budget" && task.model.budget === null ? "It has no limit" : "As it is"}
            disabled={key === "budget" && task.model.budget === null}
            value={typed[key]}
            onChange={(event) => setTyped({ ...typed, [key]: event.target.value })}
          />
        </label>
      ))}
    </Confirm>
  );
}
