import { X } from "lucide-react";
import type { ReactElement } from "react";
import type { Session } from "../../../bindings";
import { Button } from "../../../design/Button";
import { Tabs } from "../../../design/Tabs";
import { Verbatim } from "../../../design/Verbatim";
import { useNavigation } from "../../../shell/place";
import { Branch } from "../Branch";
import { INSPECTOR_WIDTH } from "../graph/geometry";
import { StatusMark } from "../StatusMark";
import { HARNESS_NAMES } from "../status";
import { ActivityPanel } from "./ActivityPanel";
import { Controls } from "./Controls";
import { Doing } from "./Doing";
import { IdentityPanel } from "./IdentityPanel";
import { StatePanel } from "./StatePanel";
import { useEscape } from "./useEscape";
import "./inspector.css";

export function Inspector({ session, sessions }: { session: Session; sessions: Session[] }): ReactElement {
  const { go } = useNavigation();
  const close = (): void => go({ session: null });
  useEscape(close);
  const predecessor = sessions.find(({ id }) => id === session.predecessor);
  return (
    <aside className="inspector" aria-label="Inspector" style={{ width: INSPECTOR_WIDTH }}>
      <header>
        <div className="inspector-title">
          <h2 className="truncate spacer" title={session.title}>
            <Verbatim text={session.title} />
          </h2>
          <Button variant="quiet" icon={X} aria-label="Close the inspector" onClick={close} />
        </div>
        <div className="inspector-line">
          <StatusMark session={session} />
          <span>{HARNESS_NAMES[session.harness]}</span>
          <Branch session={session} />
        </div>
        <Doing session={session} />
      </header>
      <Tabs
        label="About this session"
        panels={{
          State: <StatePanel key={session.id} session={session} />,
          Activity: <ActivityPanel session={session.id} />,
          Identity: <IdentityPanel session={session} predecessor={predecessor} />,
        }}
      />
      <Controls key={session.id} session={session} />
    </aside>
  );
}
