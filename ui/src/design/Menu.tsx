import * as Dropdown from "@radix-ui/react-dropdown-menu";
import { Check, type LucideIcon } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import "./Menu.css";

export function Menu({ trigger, children }: { trigger: ReactElement; children: ReactNode }): ReactElement {
  return (
    <Dropdown.Root modal={false}>
      <Dropdown.Trigger asChild>{trigger}</Dropdown.Trigger>
      <Dropdown.Portal>
        <Dropdown.Content className="menu" align="start" sideOffset={4} collisionPadding={8}>
          {children}
        </Dropdown.Content>
      </Dropdown.Portal>
    </Dropdown.Root>
  );
}

interface MenuItemProps {
  icon: LucideIcon;
  /** Given for an item that is one of several choices. */
  chosen?: boolean;
  /** Disables the item, and is shown beside it. */
  disabledBecause?: string | null;
  onSelect: () => void;
  children: ReactNode;
}

export function MenuItem({
  icon: Icon,
  chosen,
  disabledBecause,
  onSelect,
  children,
}: MenuItemProps): ReactElement {
  const choice = chosen === undefined ? {} : { role: "menuitemradio", "aria-checked": chosen };
  return (
    <Dropdown.Item className="menu-item" disabled={Boolean(disabledBecause)} onSelect={onSelect} {...choice}>
      <Icon aria-hidden />
      <span className="truncate spacer">{children}</span>
      {disabledBecause && <small>{disabledBecause}</small>}
      {chosen && <Check aria-hidden />}
    </Dropdown.Item>
  );
}

export function MenuSeparator(): ReactElement {
  return <Dropdown.Separator className="menu-separator" />;
}
