import { Maximize2, Minimize2, X } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { Launch, Session } from "../../../bindings";
import { Button } from "../../../design/Button";
import { usePanelFocus } from "../../../design/focus";
import { Tabs } from "../../../design/Tabs";
import { useEscape } from "../../../design/useEscape";
import { Verbatim } from "../../../design/Verbatim";
import { harnessName } from "../../../estate/harnesses";
import { useNavigation } from "../../../navigation/place";
import { Branch } from "../Branch";
import { INSPECTOR_WIDTH } from "../graph/geometry";
import { StatusMark } from "../StatusMark";
import { ActivityPanel } from "./ActivityPanel";
import { ChangesPanel } from "./ChangesPanel";
import { Controls } from "./Controls";
import { HistoryPanel } from "./HistoryPanel";
import { IdentityPanel } from "./IdentityPanel";
import { NextSteps } from "./NextSteps";
import { StatePanel } from "./StatePanel";
import { TerminalPanel } from "./TerminalPanel";
import { TimelinePanel } from "./TimelinePanel";
import "./inspector.css";

/** The inspector widens by itself for these. */
const WIDE_TABS = ["Changes", "Timeline", "Terminal"];
const UNSEEN = <p className="faint">Unknown: Watchbill did not see this session run.</p>;

interface InspectorProps {
  session: Session;
  sessions: Session[];
  onResumed: (launch: Launch) => void;
}

export function Inspector({ session, sessions, onResumed }: InspectorProps): ReactElement {
  const { go } = useNavigation();
  const [wide, setWide] = useState(false);
  const close = (): void => go({ session: null });
  useEscape(close);
  const panel = usePanelFocus(session.id);
  const predecessor = sessions.find(({ id }) => id === session.predecessor);
  return (
    <aside
      ref={panel}
      className="inspector"
      aria-label="Inspector"
      data-wide={wide || undefined}
      style={wide ? undefined : { width: INSPECTOR_WIDTH }}
    >
      <header>
        <div className="inspector-title">
          <h2 className="truncate spacer" title={session.title}>
            <Verbatim text={session.title} />
          </h2>
          <Button
            variant="quiet"
            icon={wide ? Minimize2 : Maximize2}
            aria-label={wide ? "Narrow the inspector" : "Widen the inspector"}
            onClick={() => setWide(!wide)}
          />
          <Button variant="quiet" icon={X} aria-label="Close the inspector" onClick={close} />
        </div>
        <div className="inspector-line">
          <StatusMark session={session} />
          <span>{harnessName(session.harness)}</span>
          {!session.is_history && <Branch session={session} />}
        </div>
      </header>
      <Tabs
        label="About this session"
        onChange={(name) => setWide(WIDE_TABS.includes(name))}
        panels={{
          State: session.is_history ? (
            <HistoryPanel session={session} />
          ) : (
            <StatePanel key={session.id} session={session} />
          ),
          Activity: session.is_history ? UNSEEN : <ActivityPanel session={session.id} />,
          Changes: session.is_history ? UNSEEN : <ChangesPanel key={session.id} session={session} />,
          Timeline: session.is_history ? UNSEEN : <TimelinePanel key={session.id} session={session} />,
          Terminal: <TerminalPanel session={session} sessions={sessions} />,
          Identity: <IdentityPanel session={session} predecessor={predecessor} />,
        }}
      />
      <Controls key={session.id} session={session}>
        <NextSteps session={session} onResumed={onResumed} />
      </Controls>
    </aside>
  );
}
