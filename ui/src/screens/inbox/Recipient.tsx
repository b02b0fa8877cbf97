import type { ReactElement } from "react";
import type { Approval } from "../../bindings";
import { Verbatim } from "../../design/Verbatim";
import { useMessages } from "../../estate/peers";

/** Whom a held message is for. The card's own summary names them too, and serves until the message is read. */
export function Recipient({ approval: { session, subject, summary } }: { approval: Approval }): ReactElement {
  const message = useMessages(session).data?.find(({ id }) => id === subject);
  return (
    <div className="truncate">
      <Verbatim text={message?.to_name ?? summary} />
    </div>
  );
}
