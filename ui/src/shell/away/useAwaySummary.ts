import { useEffect, useEffectEvent, useState } from "react";
import type { AwaySummary } from "../../bindings";
import { SECOND } from "../../design/text/time";
import { dismissAway, ownerIsBack, ownerLooks } from "../../estate/away";
import type { Gaps } from "../../estate/gather";
import { useHosts } from "../../estate/hosts";
import { merged } from "./merge";

const SIGNS_OF_LIFE = ["pointermove", "pointerdown", "keydown", "wheel"] as const;
/** While the owner stays, the backend hears of it at most this often. An untouched window tells it nothing. */
const BETWEEN_LOOKS = 15 * SECOND;
const AFTER_THE_START = SECOND / 2;

interface Away {
  summary: AwaySummary | null;
  gaps: Gaps;
  error: Error | null;
  dismiss: () => void;
  /** Ends the refusals. */
  comeBack: () => void;
}

/** Null is this machine. */
type Host = string | null;

interface Told {
  at: number;
  /** The last call to each host that has been asked. */
  turns: Map<Host, Promise<void>>;
}

/** Tells each host when the owner is at the window, and holds what they have yet to read of their absence. */
export function useAwaySummary(isRefusing: boolean): Away {
  const [summaries, setSummaries] = useState(new Map<Host, AwaySummary | null | "awaited" | "silent">());
  const [error, setError] = useState<Error | null>(null);
  const [told] = useState<Told>({ at: 0, turns: new Map() });
  const all = useHosts();
  const reachable = all.flatMap(({ host, unreachable_since }) => (unreachable_since ? [] : host.name));
  const shown = [null, ...all.map(({ host }) => host.name)].flatMap((host) => {
    const summary = summaries.get(host);
    return summary && typeof summary === "object" ? [{ host, summary }] : [];
  });

  /** One call at a time for each host, so that an earlier answer never replaces a later one. */
  function ask(host: Host, command: () => Promise<AwaySummary | null>, isBack = false): void {
    const note = (answer: AwaySummary | null): void =>
      setSummaries((known) => new Map(known).set(host, answer));
    const noteIfNone = (gap: "awaited" | "silent"): void =>
      setSummaries((known) => {
        const last = known.get(host);
        return last && typeof last === "object" ? known : new Map(known).set(host, gap);
      });
    if (host && shown.length === 0) noteIfNone("awaited");
    const turn = (told.turns.get(host) ?? Promise.resolve())
      .then(async () => {
        note(await command());
        if (host) return;
        // It is passed on to every host.
        if (isBack) await ownerIsBack();
        setError(null);
      })
      // A look that fails is made again at the next touch, and the estate's faults have a banner of their own.
      .catch((cause: Error) => {
        if (host) noteIfNone("silent");
        if (shown.some((it) => it.host === host) || (isBack && !host)) setError(cause);
      });
    told.turns.set(host, turn);
  }

  function lookAt(hosts: Host[], isBack: boolean): void {
    for (const host of hosts) {
      const isOpening = !told.turns.has(host);
      ask(host, () => ownerLooks(isOpening, host), isBack);
    }
  }

  const look = useEffectEvent((isTouch: boolean) => {
    if (Math.abs(Date.now() - told.at) < BETWEEN_LOOKS) return;
    // Only a touch ends the refusals, so the next one must get through.
    if (isTouch || !isRefusing) told.at = Date.now();
    lookAt([...reachable, null], isTouch && isRefusing);
  });

  useEffect(() => {
    if (isRefusing) told.at = 0;
  }, [isRefusing, told]);

  // The window opens on a host when that first answers. One that is back is asked at the next touch.
  const meet = useEffectEvent(() => {
    if (told.turns.size === 0) return;
    const unmet = reachable.filter((host) => !told.turns.has(host));
    if (unmet.length > 0) lookAt(unmet, false);
    else told.at = 0;
  });
  const names = reachable.join();
  useEffect(() => {
    if (names) meet();
  }, [names]);

  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    function onInput(event: Event): void {
      // WebKit sends a move of no distance when the page changes under a resting pointer.
      const resting =
        event instanceof PointerEvent && event.type === "pointermove" && !event.movementX && !event.movementY;
      if (event.isTrusted && !resting) look(true);
    }
    for (const type of SIGNS_OF_LIFE) {
      window.addEventListener(type, onInput, { signal, capture: true, passive: true });
    }
    window.addEventListener("focus", () => look(false), { signal });
    const opening = setTimeout(() => look(false), AFTER_THE_START);
    return () => {
      listening.abort();
      clearTimeout(opening);
    };
  }, []);

  function dismiss(): void {
    for (const { host, summary } of shown) {
      if (host === null || reachable.includes(host)) ask(host, () => dismissAway(summary.until, host));
      // It shows again when that host is back.
      else setSummaries((known) => new Map(known).set(host, null));
    }
    if (shown.length === 0) setError(null);
  }
  const unheard = all.map(({ host }) => host.name).filter((name) => !shown.some(({ host }) => host === name));
  const gaps = {
    awaited: unheard.filter((name) => reachable.includes(name) && summaries.get(name) === "awaited"),
    silent: unheard.filter((name) => !reachable.includes(name) || summaries.get(name) === "silent"),
  };
  const comeBack = (): void => lookAt([...reachable, null], true);
  return { summary: merged(shown.map(({ summary }) => summary)), gaps, error, dismiss, comeBack };
}
