import type { LucideIcon } from "lucide-react";
import { type ComponentProps, type ReactElement, useContext } from "react";
import { DisabledBecause } from "./disabled";
import "./Button.css";

interface ButtonProps extends Omit<ComponentProps<"button">, "disabled" | "className"> {
  variant?: "plain" | "primary" | "danger" | "quiet";
  icon?: LucideIcon;
  /** Disables the button. There is no other way to, so a disabled button always says why. */
  disabledBecause?: string | false;
}

export function Button({
  variant = "plain",
  icon: Icon,
  disabledBecause: ownReason,
  title,
  onClick,
  children,
  ...rest
}: ButtonProps): ReactElement {
  const disabledBecause = useContext(DisabledBecause) || ownReason;
  return (
    <button
      type="button"
      {...rest}
      className="button"
      data-variant={variant}
      data-icon-only={children === undefined || undefined}
      // Unlike `disabled`, this leaves the button, and so its reason, within reach of the keyboard.
      aria-disabled={disabledBecause ? true : undefined}
      title={disabledBecause || title || rest["aria-label"]}
      onClick={disabledBecause ? (event) => event.preventDefault() : onClick}
    >
      {Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}
