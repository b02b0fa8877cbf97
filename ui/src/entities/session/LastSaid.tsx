import type { ReactElement } from "react";
import { Verbatim } from "../../design/Verbatim";
import type { TitledSession } from "../../estate/sessions";
import "./work.css";

export function LastSaid({ session: { last_said } }: { session: TitledSession }): ReactElement | null {
  if (!last_said) return null;
  return (
    <q className="last-said" title={last_said}>
      <Verbatim text={last_said} />
    </q>
  );
}
