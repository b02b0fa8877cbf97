import { useVirtualizer } from "@tanstack/react-virtual";
import type { ReactElement } from "react";
import type { OverlapKind, Peer } from "../../bindings";
import { PeerRow } from "./PeerRow";

const ROW_HEIGHT = 53;

interface PeerRowsProps {
  peers: Peer[];
  /** What scrolls. The rows are at its top. */
  scroller: HTMLElement | null;
  overlapOf: (id: string) => OverlapKind | undefined;
  opened: string | undefined;
  onOpen: (peer: Peer) => void;
}

/** Only the rows in view are drawn, and the next ones, for Tab to reach. */
export function PeerRows({ peers, scroller, overlapOf, opened, onOpen }: PeerRowsProps): ReactElement {
  const virtual = useVirtualizer({
    count: peers.length,
    getScrollElement: () => scroller,
    estimateSize: () => ROW_HEIGHT,
    overscan: 2,
  });
  return (
    <ul className="peer-rows" aria-label="Peers" style={{ height: virtual.getTotalSize() }}>
      {virtual.getVirtualItems().map(({ index, start, size }) => {
        const peer = peers[index];
        if (!peer) return null;
        return (
          <li
            key={peer.id}
            aria-posinset={index + 1}
            aria-setsize={peers.length}
            style={{ top: start, height: size }}
          >
            <PeerRow
              peer={peer}
              overlap={overlapOf(peer.id)}
              isOpen={peer.id === opened}
              onOpen={() => onOpen(peer)}
            />
          </li>
        );
      })}
    </ul>
  );
}
