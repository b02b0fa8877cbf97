import { Workflow, X } from "lucide-react";
import type { ReactElement } from "react";
import type { Peer } from "../../bindings";
import { Ago } from "../../design/Ago";
import { Button } from "../../design/Button";
import { Fact, Facts } from "../../design/Facts";
import { usePanelFocus } from "../../design/focus";
import { Mark } from "../../design/Mark";
import { Unread } from "../../design/Unread";
import { useEscape } from "../../design/useEscape";
import { Verbatim } from "../../design/Verbatim";
import { HostBadge } from "../../entities/host/HostBadge";
import { OnHost } from "../../entities/host/OnHost";
import { Conversation } from "../../entities/message/Conversation";
import { ReplyButton } from "../../entities/message/ReplyButton";
import { Path } from "../../entities/Path";
import { Claims } from "../../entities/peer/Claims";
import { Overlaps } from "../../entities/peer/Overlaps";
import { statusLook } from "../../entities/session/status";
import { harnessName } from "../../estate/harnesses";
import { useUnreachableSince } from "../../estate/hosts";
import { usePeer } from "../../estate/peers";
import { useNavigation } from "../../navigation/place";
import { AskModel } from "./AskModel";
import "../../entities/peer/snapshot.css";

interface PeerPanelProps {
  peer: Pick<
    Peer,
    "id" | "name" | "status" | "last_seen_at" | "harness" | "checkout" | "branch" | "unfinished_lanes"
  >;
  onClose: () => void;
}

export function PeerPanel({ peer, onClose }: PeerPanelProps): ReactElement {
  const { go } = useNavigation();
  const { data, error } = usePeer(peer.id);
  const { id, name, status, last_seen_at } = data?.snapshot ?? peer;
  const unreachable_since = useUnreachableSince(id) ?? undefined;
  useEscape(onClose);
  const panel = usePanelFocus(peer.id);
  return (
    <aside ref={panel} className="peer-panel" aria-label="Snapshot">
      <header>
        <h2 className="truncate spacer" title={name}>
          <Verbatim text={name} />
        </h2>
        <HostBadge of={id} />
        <Button
          variant="quiet"
          icon={Workflow}
          aria-label="Show it among the sessions"
          onClick={() => go({ screen: "Sessions", session: id })}
        />
        <Button variant="quiet" icon={X} aria-label="Close the snapshot" onClick={onClose} />
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <div className="peer-panel-body" tabIndex={0}>
        <Unread data={data} error={error} />
        {data && <Claims snapshot={data.snapshot} />}
        <section className="peer-part" aria-label="Seen">
          <h3 className="section-title">Seen by Watchbill</h3>
          <Facts>
            <Fact label="Status">
              <Mark
                look={statusLook({ status, unreachable_since })}
                title={unreachable_since ? undefined : status}
              />
            </Fact>
            <Fact label="Last seen">
              <Ago at={last_seen_at} />
            </Fact>
            <Fact label="Harness">{harnessName(peer.harness)}</Fact>
            <Fact label="Checkout">
              <OnHost of={id}>
                <Path path={peer.checkout} />
              </OnHost>
            </Fact>
            {peer.branch && (
              <Fact label="Branch">
                <code>
                  <Verbatim text={peer.branch} />
                </code>
              </Fact>
            )}
            {peer.unfinished_lanes > 0 && <Fact label="Lanes">{peer.unfinished_lanes} unfinished</Fact>}
          </Facts>
        </section>
        <Overlaps session={id} />
        {data && (
          <section className="peer-part" aria-label="Unknown">
            <h3 className="section-title">Unknown</h3>
            <ul className="peer-unknowns">
              {data.unknowns.map((unknown) => (
                <li key={unknown}>{unknown}</li>
              ))}
            </ul>
          </section>
        )}
        <Conversation session={id} />
      </div>
      <footer>
        <OnHost of={id}>
          <ReplyButton peer={{ id, status }} />
        </OnHost>
        <AskModel peer={id} />
      </footer>
    </aside>
  );
}
