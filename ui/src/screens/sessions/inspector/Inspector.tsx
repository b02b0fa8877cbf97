import { type ReactElement, useState } from "react";
import type { Launch, Session } from "../../../bindings";
import { Tabs } from "../../../design/Tabs";
import { HostContext } from "../../../entities/host/context";
import { HostBadge } from "../../../entities/host/HostBadge";
import { OnHost } from "../../../entities/host/OnHost";
import { LinesChanged } from "../../../entities/session/LinesChanged";
import { harnessName } from "../../../estate/harnesses";
import { hostOf } from "../../../estate/hosts";
import type { TitledSession } from "../../../estate/sessions";
import { Branch } from "../Branch";
import { ConversationPanel } from "../conversation/ConversationPanel";
import { Role } from "../Role";
import { StatusMark } from "../StatusMark";
import { ActivityPanel } from "./ActivityPanel";
import { ChangesPanel } from "./ChangesPanel";
import { Controls } from "./Controls";
import { HistoryPanel } from "./HistoryPanel";
import { IdentityPanel } from "./IdentityPanel";
import { NextSteps } from "./NextSteps";
import { Panel, type Size } from "./Panel";
import { Rename } from "./Rename";
import { StatePanel } from "./StatePanel";
import { TerminalPanel } from "./TerminalPanel";
import { TimelinePanel } from "./TimelinePanel";

/** The inspector widens by itself for these. */
const WIDE_TABS = ["Changes", "Timeline", "Terminal"];
const UNSEEN = <p className="faint">Unknown: Watchbill did not see this session run.</p>;

interface InspectorProps {
  session: TitledSession;
  sessions: Session[];
  onResumed: (launch: Launch) => void;
}

export function Inspector({ session, sessions, onResumed }: InspectorProps): ReactElement {
  const { id, is_history } = session;
  const [size, setSize] = useState<Size>("side");
  const about = (
    <>
      <HostBadge of={id} />
      <Role session={session} />
      <StatusMark session={session} />
      <span className="truncate">{harnessName(session.harness)}</span>
      {!is_history && <Branch session={session} />}
      <LinesChanged session={id} />
    </>
  );
  const details = (
    <div key={id} className="details">
      {/* First, since the state below grows and shrinks, which would move one switch under a click meant for another. */}
      <OnHost of={id}>
        <Controls session={session} />
      </OnHost>
      {is_history ? <HistoryPanel session={session} /> : <StatePanel session={session} />}
      <IdentityPanel session={session} predecessor={sessions.find((it) => it.id === session.predecessor)} />
    </div>
  );
  return (
    <Panel
      session={id}
      title={session.title}
      size={size}
      onResize={setSize}
      rename={<Rename key={id} session={session} />}
      about={about}
    >
      <HostContext value={hostOf(id)}>
        <Tabs
          label="About this session"
          onChange={(name) => size !== "full" && setSize(WIDE_TABS.includes(name) ? "wide" : "side")}
          panels={{
            Conversation: <ConversationPanel key={id} session={session} />,
            Changes: is_history ? UNSEEN : <ChangesPanel key={id} session={session} />,
            Timeline: is_history ? UNSEEN : <TimelinePanel key={id} session={session} />,
            Terminal: <TerminalPanel session={session} sessions={sessions} />,
            Activity: is_history ? UNSEEN : <ActivityPanel session={id} />,
            Details: details,
          }}
        />
      </HostContext>
      <OnHost of={id}>
        <NextSteps key={id} session={session} onResumed={onResumed} />
      </OnHost>
    </Panel>
  );
}
