import { Command } from "cmdk";
import { ChevronRight } from "lucide-react";
import type { ReactElement } from "react";
import type { Hit } from "../../bindings";
import { Chord } from "../../design/Chord";
import { KEYS } from "../../design/keys";
import { Verbatim } from "../../design/Verbatim";
import { HostBadge } from "../../entities/host/HostBadge";
import { HIT_KINDS, hitKey } from "../../screens/peers/search/hits";
import { Snippet } from "../../screens/peers/search/Snippet";
import { type Entry, keyOf } from "./entry";

interface EntryRowProps {
  entry: Entry;
  isRunning: boolean;
  onChoose: () => void;
  onNarrow: () => void;
}

/** One that can't be chosen can still be selected, or Enter would fall on the next match, which is another's. */
export function EntryRow({ entry, isRunning, onChoose, onNarrow }: EntryRowProps): ReactElement {
  const { label, icon: Icon, aside, chord, disabledBecause, actions } = entry;
  const note = isRunning ? "One moment…" : [aside, disabledBecause].filter(Boolean).join(" · ");
  return (
    <Command.Item
      value={keyOf(entry)}
      data-unavailable={disabledBecause ? true : undefined}
      onSelect={onChoose}
    >
      <Icon aria-hidden />
      <span className="truncate spacer">
        <Verbatim text={label} />
      </span>
      <span className="truncate palette-aside">
        <Verbatim text={note} />
      </span>
      {chord && <Chord chord={chord} />}
      {actions && (
        // For the pointer alone: an option can't hold a button, and the keyboard has Tab.
        <span
          className="palette-more"
          aria-hidden
          onMouseDown={(event) => event.preventDefault()}
          onClick={(event) => {
            event.stopPropagation();
            onNarrow();
          }}
        >
          <span>
            Actions <Chord chord={KEYS.palette.narrow.chords[0]} />
          </span>
          <ChevronRight aria-hidden />
        </span>
      )}
    </Command.Item>
  );
}

export function HitRow({ hit, onChoose }: { hit: Hit; onChoose: () => void }): ReactElement {
  const { icon: Icon, heading } = HIT_KINDS[hit.kind];
  return (
    <Command.Item value={hitKey(hit)} onSelect={onChoose}>
      <Icon aria-hidden />
      <span className="truncate spacer">
        <Snippet parts={hit.snippet} />
      </span>
      <HostBadge of={hit.project} />
      <span className="palette-aside">{heading}</span>
    </Command.Item>
  );
}
