import type { ReactElement } from "react";
import type { Session } from "../../bindings";
import { Verbatim } from "../../design/Verbatim";
import { statusLabel } from "../sessions/status";

/** Titles can repeat, so a choice among sessions shows the start of each one's thread id too. */
export function SessionName({ session }: { session: Session }): ReactElement {
  return (
    <>
      <Verbatim text={session.title} />{" "}
      <span className="faint">
        {statusLabel(session)} · {session.thread_id.slice(0, 8)}
      </span>
    </>
  );
}
