import type { ReactElement } from "react";
import type { Look } from "./look";
import "./Mark.css";

export function Mark({
  look: { label, icon: Icon, tone },
  title,
}: {
  look: Look;
  title?: string;
}): ReactElement {
  return (
    <span className="status-mark" data-tone={tone} title={title}>
      <Icon aria-hidden />
      {label}
    </span>
  );
}
