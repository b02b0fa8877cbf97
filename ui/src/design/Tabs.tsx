import * as Primitive from "@radix-ui/react-tabs";
import type { ReactElement, ReactNode } from "react";
import "./Tabs.css";

interface TabsProps {
  label: string;
  panels: Record<string, ReactNode>;
  onChange?: (name: string) => void;
}

/** Panels by name. The first is open to begin with, and only the open one is mounted. */
export function Tabs({ label, panels, onChange }: TabsProps): ReactElement {
  const names = Object.keys(panels);
  return (
    <Primitive.Root className="tabs" defaultValue={names[0]} onValueChange={onChange}>
      <Primitive.List aria-label={label}>
        {names.map((name) => (
          <Primitive.Trigger key={name} value={name} data-press={`tab ${name}`}>
            {name}
          </Primitive.Trigger>
        ))}
      </Primitive.List>
      {names.map((name) => (
        <Primitive.Content key={name} value={name}>
          {panels[name]}
        </Primitive.Content>
      ))}
    </Primitive.Root>
  );
}
