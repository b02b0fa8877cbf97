import type { ReactElement } from "react";
import type { OverlapKind, Peer } from "../../bindings";
import { Ago } from "../../design/Ago";
import { Mark } from "../../design/Mark";
import { Verbatim } from "../../design/Verbatim";
import { HostBadge } from "../../entities/host/HostBadge";
import { OverlapBadge } from "../../entities/peer/Overlaps";
import { STATUSES } from "../../entities/session/status";

interface PeerRowProps {
  peer: Peer;
  overlap: OverlapKind | undefined;
  isOpen: boolean;
  onOpen: () => void;
}

export function PeerRow({ peer, overlap, isOpen, onOpen }: PeerRowProps): ReactElement {
  const { name, alias, work, status } = peer;
  const subject = alias && !name.endsWith(alias) ? alias : null;
  const labels = [
    work?.area,
    work?.topic,
    ...(work?.tags ?? []).map((tag) => `#${tag}`),
    ...(work?.refs ?? []),
  ];
  const said = [subject, ...labels].filter(Boolean).join(" · ");
  return (
    <button type="button" className="peer-row" data-status={status} aria-current={isOpen} onClick={onOpen}>
      <span className="peer-row-name">
        <strong className="truncate">
          <Verbatim text={name} />
        </strong>
        <HostBadge of={peer.id} />
        {overlap && <OverlapBadge kind={overlap} />}
      </span>
      <Mark look={STATUSES[status]} title={status} />
      <span className="truncate peer-row-said" data-empty={!said || undefined}>
        {said ? <Verbatim text={said} /> : "No area, topic or tags published"}
      </span>
      <Ago at={peer.last_seen_at} />
    </button>
  );
}
