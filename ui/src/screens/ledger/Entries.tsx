import { useVirtualizer } from "@tanstack/react-virtual";
import { ScrollText } from "lucide-react";
import { type ReactElement, useEffect, useMemo, useRef } from "react";
import type { EntryKind } from "../../bindings";
import { EmptyState } from "../../design/EmptyState";
import { dayName } from "../../design/text/time";
import { useNow } from "../../design/text/useNow";
import { Unread } from "../../design/Unread";
import { useLedger } from "../../estate/ledger";
import { EntryRow } from "./EntryRow";

/** The ledger, newest first. Older pages load as the end comes near. */
export function Entries({ project, kind }: { project: string; kind: EntryKind | null }): ReactElement {
  const { data, error, hasNextPage, isFetching, fetchNextPage } = useLedger(project, kind);
  const entries = useMemo(() => data?.pages.flat() ?? [], [data]);
  const now = useNow();
  const scroller = useRef<HTMLElement>(null);
  const virtual = useVirtualizer({
    count: entries.length,
    getScrollElement: () => scroller.current,
    getItemKey: (index) => entries[index]?.seq ?? index,
    estimateSize: () => 56,
    overscan: 10,
  });
  const rows = virtual.getVirtualItems();

  const wantsMore = hasNextPage && !isFetching && !error && rows.at(-1)?.index === entries.length - 1;
  useEffect(() => {
    if (wantsMore) fetchNextPage();
  }, [wantsMore, fetchNextPage]);

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
    <section className="entries" aria-label="Entries" tabIndex={0} ref={scroller}>
      <Unread data={data} error={error} />
      {data && entries.length === 0 && (
        <EmptyState icon={ScrollText} title={kind ? `No ${kind} entries` : "Nothing logged yet"}>
          <p>
            Watchbill enters each session's commits, check results and ending here, and each new session reads
            the latest. You can add a line above.
          </p>
        </EmptyState>
      )}
      <ol style={{ height: virtual.getTotalSize() }}>
        {rows.map(({ key, index, start }) => {
          const [entry, newer] = [entries[index], entries[index - 1]];
          if (!entry) return null;
          const day = dayName(entry.at, now);
          return (
            <li key={key} data-index={index} ref={virtual.measureElement} style={{ top: start }}>
              {(!newer || dayName(newer.at, now) !== day) && <h2 className="section-title">{day}</h2>}
              <EntryRow entry={entry} />
            </li>
          );
        })}
      </ol>
    </section>
  );
}
