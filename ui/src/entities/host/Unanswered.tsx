import { CloudOff, Hourglass } from "lucide-react";
import type { ReactElement } from "react";
import type { Gaps } from "../../estate/gather";
import { hostList } from "./words";
import "./host.css";

/** Says which hosts have no share in what is shown. */
export function Unanswered({ gaps: { awaited, silent } }: { gaps: Gaps }): ReactElement | null {
  if (awaited.length + silent.length === 0) return null;
  const Icon = silent.length > 0 ? CloudOff : Hourglass;
  return (
    <p className="unanswered" role="status" title={[...silent, ...awaited].join(", ")}>
      <Icon aria-hidden />
      <span>
        {silent.length > 0 && `${hostList(silent)} did not answer, so this may not be all. `}
        {awaited.length > 0 && `Waiting for ${hostList(awaited)}…`}
      </span>
    </p>
  );
}
