import type { ReactElement } from "react";
import type { Isolation, Session } from "../../../bindings";
import { Ago } from "../../../design/Ago";
import { Fact, Facts } from "../../../design/Facts";
import { shortCommit } from "../../../design/text/commit";
import { fullTime } from "../../../design/text/time";
import { Verbatim } from "../../../design/Verbatim";
import { Path } from "../../../entities/Path";
import { ownId } from "../../../estate/hosts";
import type { TitledSession } from "../../../estate/sessions";
import { useNavigation } from "../../../navigation/place";

const ISOLATIONS: Record<Isolation, string> = {
  SHARED_READ_ONLY: "The main checkout",
  ISOLATED_WORKTREE: "A worktree",
  OTHER_VERIFIED: "A separate folder",
};

interface IdentityPanelProps {
  session: TitledSession;
  predecessor: Session | undefined;
}

export function IdentityPanel({ session, predecessor }: IdentityPanelProps): ReactElement {
  const { go } = useNavigation();
  return (
    <Facts>
      <Fact label="Known as">
        <Verbatim text={session.plain_title} />
      </Fact>
      <Fact label="Role">
        <Verbatim text={session.role} />
      </Fact>
      {predecessor && (
        <Fact label="Follows">
          <button type="button" className="inspector-link" onClick={() => go({ session: predecessor.id })}>
            <Verbatim text={predecessor.title} />
          </button>
        </Fact>
      )}
      <Exact label="Model" value={session.model} />
      <Fact label="Works in">
        <span title={session.isolation}>{ISOLATIONS[session.isolation]}</span>
      </Fact>
      <Fact label="Folder">
        <Path path={session.checkout} />
      </Fact>
      <Exact label="Began from" value={session.base && shortCommit(session.base)} />
      <Exact label="Now at" value={session.head && shortCommit(session.head)} />
      <Fact label="Started">{fullTime(session.started_at)}</Fact>
      <Fact label="Last heard">
        <Ago at={session.last_seen_at} />
      </Fact>
      {session.closed_at && !session.is_history && <Fact label="Closed">{fullTime(session.closed_at)}</Fact>}
      {session.touched.length > 0 && <Exact label="Touched" value={session.touched.join("\n")} />}
      <Exact label="Process" value={session.process && String(session.process.pid)} />
      <Exact label="Session id" value={ownId(session.id)} />
      <Exact label="Thread id" value={session.thread_id} />
      <Exact label="Host id" value={session.host_id} />
    </Facts>
  );
}

function Exact({ label, value }: { label: string; value?: string | null }): ReactElement {
  return (
    <Fact label={label}>
      {value ? (
        <code>
          <Verbatim text={value} />
        </code>
      ) : (
        <span className="faint">Unknown</span>
      )}
    </Fact>
  );
}
