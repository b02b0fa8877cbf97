import { useMutation } from "@tanstack/react-query";
import { Command } from "cmdk";
import { Search } from "lucide-react";
import { type KeyboardEvent, type ReactElement, useState } from "react";
import type { Overview } from "../../bindings";
import { Chord } from "../../design/Chord";
import { Failure } from "../../design/Failure";
import { isPressed, KEYS } from "../../design/keys";
import { Modal } from "../../design/Modal";
import { Verbatim } from "../../design/Verbatim";
import { Unanswered } from "../../entities/host/Unanswered";
import { hitKey as saidKey } from "../../entities/said/hits";
import { useConversationSearch } from "../../estate/conversation";
import { joinedGaps } from "../../estate/gather";
import { useSearch } from "../../estate/search";
import { useNavigation } from "../../navigation/place";
import { hitKey, useOpenHit } from "../../screens/peers/search/hits";
import { actionsOf, type Entry, type Group, keyOf } from "./entry";
import { matching, resembling } from "./match";
import { EntryRow, HitRow } from "./rows";
import { SaidRows } from "./SaidRows";
import { useEntries } from "./useEntries";
import "./Palette.css";

/** Reaches anything by its name or its words. It decides no approval: Enter must never be able to. */
export function Palette({ overview }: { overview: Overview }): ReactElement {
  const { go } = useNavigation();
  const [text, setText] = useState("");
  const [narrowedTo, setNarrowedTo] = useState<string>();
  const [pointedAt, setPointedAt] = useState("");
  const isSearching = text.trim() !== "";
  const { groups, open } = useEntries(overview, isSearching || narrowedTo !== undefined);
  const found = useSearch(narrowedTo ? "" : text, null, null);
  const said = useConversationSearch(narrowedTo ? "" : text, null);
  const openHit = useOpenHit();
  const running = useMutation({ mutationFn: async ({ run }: Entry) => run?.() });

  const subject = groups.flatMap(({ entries }) => entries).find((entry) => keyOf(entry) === narrowedTo);
  const onRecord = (isSearching && !subject && found.data?.hits) || [];
  const shown = subject
    ? listed([{ heading: "", entries: actionsOf(subject) }], text, false)
    : listed(groups, text, onRecord.length > 0, open);
  const rows = shown.flatMap(({ entries }) => entries);
  const hits = onRecord.filter(({ kind, id }) => kind !== "session" || !rows.some((row) => row.id === id));
  const keys = [...rows.map(keyOf), ...hits.map(hitKey), ...said.hits.map(saidKey)];
  const selected = keys.includes(pointedAt) ? pointedAt : (keys[0] ?? "");

  function choose(entry: Entry): void {
    if (entry.disabledBecause || running.isPending) return;
    const leave = (): void => go({ dialog: null, ...entry.place });
    if (entry.run) running.mutate(entry, { onSuccess: leave });
    else leave();
  }
  function narrow(to: Entry | undefined): void {
    setNarrowedTo(to && keyOf(to));
    setPointedAt("");
    setText("");
  }
  function onKeyDown(event: KeyboardEvent): void {
    const row = rows.find((entry) => keyOf(entry) === selected);
    if (isPressed(event, KEYS.palette.narrow) && row?.actions) narrow(row);
    else if (isPressed(event, KEYS.palette.widen) && subject && !text) narrow(undefined);
    else return;
    event.preventDefault();
  }

  return (
    <Modal label="Command palette" onClose={() => go({ dialog: null })}>
      <Command
        className="palette"
        label="Command palette"
        loop
        shouldFilter={false}
        vimBindings={false}
        value={selected}
        onValueChange={setPointedAt}
        onKeyDown={onKeyDown}
      >
        <div className="palette-search">
          <Search aria-hidden />
          {subject && (
            <span className="truncate palette-subject">
              <Verbatim text={subject.label} />
            </span>
          )}
          <Command.Input
            value={text}
            onValueChange={setText}
            placeholder={
              subject ? "Choose an action…" : "Go anywhere, do anything, or search what is on record…"
            }
          />
          <Chord chord={KEYS.anywhere.close.chords[0]} />
        </div>
        <Command.List key={narrowedTo}>
          <Command.Empty>
            {said.state === "searching" ? "Searching conversations…" : "Nothing matches."}
          </Command.Empty>
          {shown.map(({ heading, entries }) => (
            <Command.Group key={heading} value={heading} heading={heading && <Verbatim text={heading} />}>
              {entries.map((entry) => (
                <EntryRow
                  key={keyOf(entry)}
                  entry={entry}
                  isRunning={running.isPending && keyOf(running.variables) === keyOf(entry)}
                  onChoose={() => choose(entry)}
                  onNarrow={() => narrow(entry)}
                />
              ))}
            </Command.Group>
          ))}
          {hits.length > 0 && (
            <Command.Group
              heading={
                found.data?.more.length ? "On record: the newest matches. Peers has more" : "On record"
              }
            >
              {hits.map((hit) => (
                <HitRow key={hitKey(hit)} hit={hit} onChoose={() => openHit(hit)} />
              ))}
            </Command.Group>
          )}
          <SaidRows found={said} />
        </Command.List>
        <Unanswered gaps={joinedGaps(found.gaps, said.gaps)} />
        <Failure error={running.error ?? found.error ?? said.error} />
      </Command>
    </Modal>
  );
}

function listed(groups: Group[], text: string, hasHits: boolean, open?: Entry): Group[] {
  const filled = (each: Group[]): Group[] => each.filter(({ entries }) => entries.length > 0);
  if (!text.trim()) {
    return filled(
      open ? [{ heading: `In view: ${open.label}`, entries: actionsOf(open) }, ...groups] : groups,
    );
  }
  const all = groups.flatMap(({ entries }) => entries);
  const matches = matching(all, text, open);
  return filled([{ heading: "", entries: matches.length > 0 || hasHits ? matches : resembling(all, text) }]);
}
