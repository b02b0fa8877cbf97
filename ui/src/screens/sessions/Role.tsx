import type { ReactElement } from "react";
import { Verbatim } from "../../design/Verbatim";
import type { TitledSession } from "../../estate/sessions";

/** Says who is MAIN, and tells like titles apart, unless the title says it already. */
export function Role({
  session: { title, role, is_history },
}: {
  session: TitledSession;
}): ReactElement | null {
  if (is_history || title.endsWith(`| ${role}`)) return null;
  return (
    <span className="session-role truncate" title={role}>
      <Verbatim text={role} />
    </span>
  );
}
