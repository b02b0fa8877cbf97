import { ChevronDown } from "lucide-react";
import { type ChangeEvent, type ReactElement, useId } from "react";
import { FIELDS, type Field, type FieldName } from "./fields";

interface FieldInputProps {
  name: FieldName;
  value: string;
  isWrong: boolean;
  isRequired: boolean;
  /** What differs from the field's usual self. */
  instead?: Partial<Field> | undefined;
  onChange: (value: string) => void;
}

export function FieldInput({
  name,
  value,
  isWrong,
  isRequired,
  instead,
  onChange,
}: FieldInputProps): ReactElement {
  const { label, hint, shape, isCode, choices }: Field = { ...FIELDS[name], ...instead };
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
  const [least, most] = name === "outcome" ? [4, 22] : [2, 10];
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
      ) : shape === "prose" || shape === "list" || value.includes("\n") ? (
        <textarea {...text} rows={Math.min(Math.max(value.split("\n").length, least), most)} />
      ) : (
        <input {...text} />
      )}
    </div>
  );
}
