import { RotateCw, Unplug } from "lucide-react";
import { type ReactElement, useEffect, useRef, useState } from "react";
import { Button } from "../../design/Button";
import { Failure } from "../../design/Failure";
import { KEYS } from "../../design/keys";
import { Notice } from "../../design/Notice";
import { useWhyUnreachable } from "../../estate/hosts";
import "./terminal.css";

/** A launch's own terminal. Leaving it only detaches: what runs there goes on. */
export function LiveTerminal({ launch }: { launch: string }): ReactElement {
  const [attempt, setAttempt] = useState(0);
  const isCutOff = Boolean(useWhyUnreachable(launch));
  const [wasCutOff, setWasCutOff] = useState(isCutOff);
  // Its last screen stays while its host is out of reach, and it attaches again once that is back.
  if (wasCutOff !== isCutOff) {
    setWasCutOff(isCutOff);
    if (!isCutOff) setAttempt(attempt + 1);
  }
  return <Attachment key={`${launch} ${attempt}`} launch={launch} retry={() => setAttempt(attempt + 1)} />;
}

function Attachment({ launch, retry }: { launch: string; retry: () => void }): ReactElement {
  const screen = useRef<HTMLDivElement>(null);
  const exit = useRef<HTMLParagraphElement>(null);
  const [error, setError] = useState<Error | null>(null);
  const [closed, setClosed] = useState(false);

  useEffect(() => {
    const frame = screen.current;
    if (!frame) return;
    const leaving = new AbortController();
    const listener = { onClosed: () => setClosed(true), onLeave: () => exit.current?.focus() };
    import("./attach").then(({ attach }) => attach(frame, launch, listener, leaving.signal)).catch(setError);
    return () => leaving.abort();
  }, [launch]);

  const unreachable = useWhyUnreachable(launch);
  const again = (
    <Button icon={RotateCw} disabledBecause={unreachable} onClick={retry}>
      Attach again
    </Button>
  );
  return (
    <section className="live-terminal" aria-label="Terminal">
      <Failure error={error} />
      {(closed || error) && (
        <Notice tone="neutral" icon={Unplug} actions={again}>
          This terminal is not attached.
        </Notice>
      )}
      <div className="terminal-frame" hidden={error !== null}>
        <div ref={screen} />
      </div>
      <p className="faint" ref={exit} tabIndex={-1} hidden={closed || error !== null}>
        Keys go to the session, Esc and Tab too. <kbd>{KEYS.screens.leaveTerminal.chords[0]}</kbd> leaves the
        terminal.
      </p>
    </section>
  );
}
