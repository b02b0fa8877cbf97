import { SquareTerminal } from "lucide-react";
import type { ReactElement } from "react";
import type { Session } from "../../../bindings";
import { EmptyState } from "../../../design/EmptyState";
import { LiveTerminal } from "../terminal/LiveTerminal";

export function TerminalPanel({ session: { status, terminal } }: { session: Session }): ReactElement {
  if (status === "CLOSED") {
    return (
      <EmptyState icon={SquareTerminal} title="This session has closed">
        <p>Resume it to carry on its conversation in a terminal here.</p>
      </EmptyState>
    );
  }
  if (terminal) return <LiveTerminal launch={terminal} />;
  return (
    <EmptyState icon={SquareTerminal} title="Its terminal is elsewhere">
      <p>
        Watchbill did not start this session, so it can’t show its screen. Once it has closed, you can resume
        it here.
      </p>
    </EmptyState>
  );
}
