import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import type { Handoff, Item, Section, SectionName } from "../../bindings";
import { tickHandoff, writeHandoff } from "../../estate/handoffEdits";
import { draftHandoff, handoffKey } from "../../estate/handoffs";
import { EditQueue } from "./EditQueue";

const TYPING_PAUSE_MS = 200;

export interface Edits {
  wordsIn: (section: Section) => string;
  isTicked: (item: Item) => boolean;
  write: (section: SectionName, text: string) => void;
  tick: (key: string, included: boolean) => void;
  /** Drafts again from the estate, which keeps the owner's words and ticks. */
  refresh: () => void;
  /** Saves now, and gives the digest of the handoff that is then on screen. */
  flush: () => Promise<string>;
  retry: () => void;
  saving: boolean;
  error: Error | null;
}

/**
 * The owner's changes to a draft. A field shows what was typed, never the backend's echo of it, and each keystroke
 * is in local storage until the backend has it, so that neither a slow save nor a crash loses one.
 */
export function useEdits({ id, source, state, sections, digest }: Handoff): Edits {
  const client = useQueryClient();
  const [queue] = useState(() => new EditQueue<Handoff>());
  const [typed, setTyped] = useState<Partial<Record<SectionName, string>>>({});
  const [ticks, setTicks] = useState<Record<string, boolean>>({});
  const [saving, setSaving] = useState(false);
  const [error, setError] = useState<Error | null>(null);
  const pause = useRef<number>(undefined);
  // By source, so that words which came too late for a sealed handoff are there in its next draft.
  const unsaved = (section: SectionName): string => `draft:handoff:${source}:${section}`;

  async function flush(): Promise<string> {
    window.clearTimeout(pause.current);
    if (state !== "DRAFT") return digest;
    try {
      const saved = await queue.flush();
      setError(null);
      return saved?.digest ?? digest;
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
    const forget = (): void => {
      if (localStorage.getItem(unsaved(section)) === text) localStorage.removeItem(unsaved(section));
    };
    send(`words ${section}`, TYPING_PAUSE_MS, () => writeHandoff(id, section, text), forget);
  }

  function tick(key: string, included: boolean): void {
    setTicks((before) => ({ ...before, [key]: included }));
    send(`tick ${key}`, 0, () => tickHandoff(id, key, included));
  }

  const refresh = (): void => send("refresh", 0, () => draftHandoff(source));

  // biome-ignore lint/correctness/useExhaustiveDependencies: this is for the moment that a draft is opened.
  useEffect(() => {
    if (state !== "DRAFT") return;
    for (const { name } of sections) {
      const text = localStorage.getItem(unsaved(name));
      if (text !== null) write(name, text);
    }
    // Sealing brings the seen facts up to date, so the preview should not show older ones.
    refresh();
  }, []);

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
  };
}
