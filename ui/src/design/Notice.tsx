import type { LucideIcon } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import type { Tone } from "./tone";
import "./Notice.css";

interface NoticeProps {
  tone: Tone;
  icon: LucideIcon;
  actions?: ReactNode;
  children: ReactNode;
}

/** A strip that says what is going on, with the buttons that deal with it. */
export function Notice({ tone, icon: Icon, actions, children }: NoticeProps): ReactElement {
  return (
    <div className="notice" data-tone={tone} role={tone === "danger" ? "alert" : "status"}>
      <Icon aria-hidden />
      <div className="notice-text">{children}</div>
      {actions}
    </div>
  );
}
