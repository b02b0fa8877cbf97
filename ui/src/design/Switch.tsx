import * as Primitive from "@radix-ui/react-switch";
import { type ReactElement, useId } from "react";
import "./Switch.css";

interface SwitchProps {
  label: string;
  description: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
}

export function Switch({ label, description, checked, onChange }: SwitchProps): ReactElement {
  const id = useId();
  return (
    <div className="switch-row">
      <label htmlFor={id}>{label}</label>
      <Primitive.Root
        id={id}
        className="switch"
        data-show={`switch ${label}`}
        aria-describedby={`${id}-description`}
        checked={checked}
        onCheckedChange={onChange}
      >
        <Primitive.Thumb className="switch-thumb" />
      </Primitive.Root>
      <p id={`${id}-description`}>{description}</p>
    </div>
  );
}
