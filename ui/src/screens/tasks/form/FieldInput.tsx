import { ChevronDown } from "lucide-react";
import { type ChangeEvent, type ReactElement, useId } from "react";
import { FIELDS, type Field, type FieldName } from "./fields";

interface FieldInputProps {
  name: FieldName;
  value: string;
  isWrong: boolean;
  onChange: (value: string) => void;
}

export function FieldInput({ name, value, isWrong, onChange }: FieldInputProps): ReactElement {
  const { label, hint, shape, isCode, isRequired, choices }: Field = FIELDS[name];
  const id = useId();
  const shared = {
    id,
    value,
    className: isCode && value ? "field mono" : "field",
    "aria-required": isRequired,
    "aria-invalid": isWrong || undefined,
    onChange: ({ target }: ChangeEvent<{ value: string }>) => onChange(target.value),
  };
  const text = { ...shared, placeholder: hint, autoComplete: "off", spellCheck: false };
  return (
    <div className="task-field" data-name={name}>
      <div>
        <label htmlFor={id}>{label}</label>
        {isRequired && <span aria-hidden>Required</span>}
      </div>
      {choices ? (
        <>
          <select {...shared}>
            {Object.entries(choices).map(([choice, words]) => (
              <option key={choice} value={choice}>
                {words}
              </option>
            ))}
          </select>
          <ChevronDown aria-hidden />
        </>
      ) : shape === "prose" || shape === "list" ? (
        <textarea {...text} rows={Math.min(Math.max(value.split("\n").length, 2), 10)} />
      ) : (
        <input {...text} />
      )}
    </div>
  );
}
