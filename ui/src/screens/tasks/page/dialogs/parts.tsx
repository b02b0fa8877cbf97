import type { ReactElement } from "react";
import type { AuditCheck, Task } from "../../../../bindings";
import { Prose } from "../../../../design/Prose";
import { CHECKS, isFault } from "../checks";

export interface TaskDialogProps {
  task: Task;
  onClose: () => void;
}

export function Note({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange: (text: string) => void;
}): ReactElement {
  return (
    <label>
      <span className="section-title">{label}</span>
      <textarea className="field" rows={3} value={value} onChange={(event) => onChange(event.target.value)} />
    </label>
  );
}

export const faultsOf = (task: Task): AuditCheck[] =>
  task.attempts.at(-1)?.audit?.checks.filter(isFault) ?? [];

export function Faults({ title, faults }: { title: string; faults: AuditCheck[] }): ReactElement | null {
  if (faults.length === 0) return null;
  return (
    <div>
      <h3 className="section-title">{title}</h3>
      <ul className="correction-items">
        {faults.map(({ name, found }) => (
          <li key={name}>
            <strong>{CHECKS[name].label}.</strong> <Prose text={found} />
          </li>
        ))}
      </ul>
    </div>
  );
}
