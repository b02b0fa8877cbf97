import { Check, Circle, X } from "lucide-react";
import type { ReactElement } from "react";
import type { Task } from "../../../bindings";

/** How far the present attempt has come. Each tick is something that Watchbill read back. */
export function Steps({ task }: { task: Task }): ReactElement {
  const last = task.attempts.at(-1);
  const attempt = task.state === "READY" && last?.ended_at ? undefined : last;
  const steps: [string, boolean, boolean?][] = [
    ["Delivered", attempt?.delivery === "DELIVERED" || attempt?.delivery === "ACKNOWLEDGED"],
    ["Confirmed", attempt?.delivery === "ACKNOWLEDGED"],
    ["Reported", Boolean(attempt?.report)],
    ["Audited", Boolean(attempt?.audit)],
    ["Accepted", task.state === "ACCEPTED"],
    ["Integrated", task.integration?.state === "DONE", task.integration?.state === "FAILED"],
  ];
  return (
    <ol className="task-steps" aria-label="Progress">
      {steps.map(([label, done, failed]) => {
        const Icon = done ? Check : failed ? X : Circle;
        return (
          <li key={label} data-done={done || undefined}>
            <Icon role="img" aria-label={done ? "Done:" : failed ? "Failed:" : "Not yet:"} />
            {label}
          </li>
        );
      })}
    </ol>
  );
}
