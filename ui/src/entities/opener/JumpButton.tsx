import { Check, PanelsTopLeft, SquareTerminal } from "lucide-react";
import type { ReactElement } from "react";
import type { Session } from "../../bindings";
import { Button } from "../../design/Button";
import { jumpToPane } from "../../estate/desktop";
import { useCommand } from "../../estate/useCommand";
import { useNavigation } from "../../navigation/place";
import { JUMP, whyNoPane } from "./openers";
import { Unopened } from "./Unopened";

/** Leads to where a session can be typed to: the Terminal tab, or its pane in the owner's own tmux. */
export function JumpButton({ session }: { session: Session }): ReactElement {
  const { go } = useNavigation();
  const jump = useCommand(jumpToPane);
  if (session.terminal) {
    return (
      <Button
        icon={SquareTerminal}
        onClick={() => go({ screen: "Sessions", session: session.id, intent: ["tab Terminal"] })}
      >
        Show its terminal
      </Button>
    );
  }
  // The terminal's window may be behind this one, so the button says that something has happened.
  const isShown = jump.isSuccess && jump.variables === session.id;
  return (
    <>
      <Button
        icon={isShown ? Check : PanelsTopLeft}
        disabledBecause={whyNoPane(session) || (jump.isPending && "Looking for its pane")}
        onClick={() => jump.mutate(session.id)}
        onBlur={() => isShown && jump.reset()}
      >
        {isShown ? "Your tmux now shows it" : JUMP}
      </Button>
      {jump.error && <Unopened error={jump.error} onClose={jump.reset} />}
    </>
  );
}
