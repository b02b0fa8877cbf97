import type { LucideIcon } from "lucide-react";
import type { ReactElement } from "react";
import type { Harness } from "../../bindings";
import { MenuItem } from "../../design/Menu";
import { useHarnesses } from "../../estate/harnesses";

interface HarnessItemsProps {
  /** Whose harnesses. Null is this machine. */
  host: string | null;
  icon: LucideIcon;
  chosen: Harness | null;
  onChoose: (harness: Harness) => void;
}

/** A menu's item for each harness. One that is not ready says why. */
export function HarnessItems({ host, icon, chosen, onChoose }: HarnessItemsProps): ReactElement {
  return (
    <>
      {useHarnesses(host).data?.map(({ harness, name, obstacle }) => (
        <MenuItem
          key={harness}
          icon={icon}
          chosen={harness === chosen}
          disabledBecause={obstacle}
          onSelect={() => onChoose(harness)}
        >
          A new {name} session
        </MenuItem>
      ))}
    </>
  );
}
