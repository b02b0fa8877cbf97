import type { ReactElement } from "react";
import { Verbatim } from "../../design/Verbatim";
import type { TitledSession } from "../../estate/sessions";
import { fullName, shortThread, statusLabel } from "./status";

/** Titles can repeat, so a choice among sessions shows part of each one's thread id too. */
export function SessionName({ session }: { session: TitledSession }): ReactElement {
  return (
    <>
      <Verbatim text={fullName(session)} />{" "}
      <span className="faint">
        {statusLabel(session)} · {shortThread(session)}
      </span>
    </>
  );
}
