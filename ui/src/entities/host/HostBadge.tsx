import { Server } from "lucide-react";
import type { ReactElement } from "react";
import { hostOf } from "../../estate/hosts";
import "./host.css";

/** Says which host an id is from. Draws nothing for one on this machine. */
export function HostBadge({ of }: { of: string }): ReactElement | null {
  const host = hostOf(of);
  if (!host) return null;
  return (
    <span className="host-badge" title={`On the host ${host}`}>
      <Server aria-hidden />
      <span className="truncate">{host}</span>
    </span>
  );
}
