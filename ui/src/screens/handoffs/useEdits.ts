import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import type { Handoff, Item, Section, SectionName } from "../../bindings";
import { tickHandoff, writeHandoff } from "../../estate/handoffEdits";
import { draftHandoff, handoffKey } from "../../estate/handoffs";
import { RefusalError } from "../../estate/refusal";
import { EditQueue } from "./EditQueue";

const TYPING_PAUSE_MS = 200;

export const isTooLarge = (error: unknown): boolean =>
  error instanceof RefusalError && error.code === "too_large";

export interface Edits {
  wordsIn: (section: Section) => string;
  isTicked: (item: Item) => boolean;
  write: (section: SectionName, text: string) => void;
  tick: (key: string, included: boolean) => void;
  /** Drafts again from the estate, which keeps the owner's words and ticks. */
  refresh: () => void;
  /** Saves now, and gives the handoff as it then is. */
  flush: () => Promise<Handoff>;
  retry: () => void;
  saving: boolean;
  error: Error | null;
  /** Why the words in a section's field were not taken, if they were too many. */
  refusalOf: (section: SectionName) => Error | undefined;
}

/**
 * The owner's changes to a draft. A field shows what was typed, never the backend's echo of it, and each keystroke
 * is in local storage until the backend has it, so that neither a slow save nor a crash loses one.
 */
export function useEdits(handoff: Handoff): Edits {
  const { id, source, state, sections } = handoff;
  const client = useQueryClient();
  const [queue] = useState(() => new EditQueue<Handoff>());
  const [typed, setTyped] = useState<Partial<Record<SectionName, string>>>({});
  const [ticks, setTicks] = useState<Record<string, boolean>>({});
  const [saving, setSaving] = useState(false);
  const [error, setError] = useState<Error | null>(null);
  const [refusals, setRefusals] = useState<Partial<Record<SectionName, Error>>>({});
  const pause = useRef<number>(undefined);
  // By source, so that words which came too late for a sealed handoff are there in its next draft.
  const unsaved = (section: SectionName): string => `draft:handoff:${source}:${section}`;

  async function flush(): Promise<Handoff> {
    window.clearTimeout(pause.current);
    if (state !== "DRAFT") return handoff;
    try {
      const saved = await queue.flush();
      setError(null);
      return saved ?? handoff;
    } catch (cause) {
      setError(cause as Error);
      throw cause;
    } finally {
      setSaving(false);
    }
  }

  /** A failure shows as `error`. */
  const retry = (): void => void flush().catch(() => {});

  function send(thing: string, afterMs: number, command: () => Promise<Handoff>, done?: () => void): void {
    queue.add(thing, async () => {
      const saved = await command();
      client.setQueryData(handoffKey(saved.id), saved);
      done?.();
      return saved;
    });
    setSaving(true);
    window.clearTimeout(pause.current);
    pause.current = window.setTimeout(retry, afterMs);
  }

  function write(section: SectionName, text: string): void {
    setTyped((before) => ({ ...before, [section]: text }));
    localStorage.setItem(unsaved(section), text);
    const note = (refusal?: Error): void => setRefusals((before) => ({ ...before, [section]: refusal }));
    const save = (): Promise<Handoff> =>
      writeHandoff(id, section, text).catch((cause) => {
        if (isTooLarge(cause)) note(cause);
        throw cause;
      });
    const forget = (): void => {
      note();
      if (localStorage.getItem(unsaved(section)) === text) localStorage.removeItem(unsaved(section));
    };
    send(`words ${section}`, TYPING_PAUSE_MS, save, forget);
  }

  function tick(key: string, included: boolean): void {
    setTicks((before) => ({ ...before, [key]: included }));
    send(`tick ${key}`, 0, () => tickHandoff(id, key, included));
  }

  const refresh = (): void => send("refresh", 0, () => draftHandoff(source));

  // biome-ignore lint/correctness/useExhaustiveDependencies: this is for the moment that a draft is opened, or reopened.
  useEffect(() => {
    if (state !== "DRAFT") return;
    for (const { name } of sections) {
      const text = localStorage.getItem(unsaved(name));
      if (text !== null) write(name, text);
    }
    // What is sealed is what is shown, so that should be up to date.
    refresh();
  }, [state]);

  return {
    wordsIn: ({ name, owner }) => typed[name] ?? owner,
    isTicked: ({ key, included }) => ticks[key] ?? included,
    write,
    tick,
    refresh,
    flush,
    retry,
    saving,
    error,
    refusalOf: (section) => refusals[section],
  };
}
