import { SquareTerminal } from "lucide-react";
import type { ReactElement } from "react";
import type { Approval } from "../../bindings";
import { Verbatim } from "../../design/Verbatim";
import { JumpButton } from "../../entities/opener/JumpButton";
import { Action } from "../../entities/session/Action";
import { useSessions } from "../../estate/sessions";

/** Sessions that need the owner but have no card, so that an empty Inbox never passes for "nobody is waiting". */
export function InTerminals({ open }: { open: Approval[] }): ReactElement | null {
  const held = open.filter(({ kind, state }) => state === "WAITING" && kind !== "loss");
  const asking = new Set(held.map(({ session }) => session));
  const waiting = useSessions().data?.filter(({ id, status }) => status === "BLOCKED" && !asking.has(id));
  if (!waiting?.length) return null;
  return (
    <section className="in-terminals" aria-label="Waiting in their own terminals">
      <h2 className="section-title">Waiting in their own terminals</h2>
      <ul>
        {waiting.map((session) => (
          <li key={session.id}>
            <SquareTerminal aria-hidden />
            <strong>
              <Verbatim text={session.title} />
            </strong>
            <Action session={session} />
            <span className="spacer" />
            <JumpButton session={session} />
          </li>
        ))}
      </ul>
    </section>
  );
}
