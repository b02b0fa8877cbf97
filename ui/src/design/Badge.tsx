import type { LucideIcon } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import type { Tone } from "./tone";
import "./Badge.css";

interface BadgeProps {
  tone?: Tone;
  icon?: LucideIcon;
  title?: string;
  children: ReactNode;
}

export function Badge({ tone = "neutral", icon: Icon, title, children }: BadgeProps): ReactElement {
  return (
    <span className="badge" data-tone={tone} title={title}>
      {Icon && <Icon aria-hidden />}
      {children}
    </span>
  );
}
