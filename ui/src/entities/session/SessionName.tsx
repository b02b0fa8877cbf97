import type { ReactElement } from "react";
import type { Session } from "../../bindings";
import { Verbatim } from "../../design/Verbatim";
import { shortThread, statusLabel } from "./status";

/** Titles can repeat, so a choice among sessions shows part of each one's thread id too. */
export function SessionName({ session }: { session: Session }): ReactElement {
  return (
    <>
      <Verbatim text={session.title} />{" "}
      <span className="faint">
        {statusLabel(session)} · {shortThread(session)}
      </span>
    </>
  );
}
