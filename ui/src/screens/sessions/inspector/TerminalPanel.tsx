import { SquareTerminal } from "lucide-react";
import type { ReactElement } from "react";
import type { Session } from "../../../bindings";
import { Button } from "../../../design/Button";
import { EmptyState } from "../../../design/EmptyState";
import { JumpButton } from "../../../entities/opener/JumpButton";
import { LiveTerminal } from "../../../entities/terminal/LiveTerminal";
import { useNavigation } from "../../../navigation/place";

interface TerminalPanelProps {
  session: Session;
  sessions: Session[];
}

export function TerminalPanel({ session, sessions }: TerminalPanelProps): ReactElement {
  const { status, terminal } = session;
  const { go } = useNavigation();
  const next = terminal && sessions.find((other) => other.terminal === terminal && other.status !== "CLOSED");
  if (status === "CLOSED" && next) {
    return (
      <EmptyState icon={SquareTerminal} title="Its terminal has a new session">
        <p>This conversation has closed, and another goes on in the same terminal.</p>
        <Button variant="primary" onClick={() => go({ session: next.id })}>
          Follow the terminal
        </Button>
      </EmptyState>
    );
  }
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
      <JumpButton session={session} />
    </EmptyState>
  );
}
