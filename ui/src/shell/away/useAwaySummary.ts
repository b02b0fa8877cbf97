import { useEffect, useEffectEvent, useState } from "react";
import type { AwaySummary } from "../../bindings";
import { SECOND } from "../../design/text/time";
import { dismissAway, ownerIsBack, ownerLooks } from "../../estate/away";

const SIGNS_OF_LIFE = ["pointermove", "pointerdown", "keydown", "wheel"] as const;
/** While the owner stays, the backend hears of it at most this often. An untouched window tells it nothing. */
const BETWEEN_LOOKS = 15 * SECOND;
const AFTER_THE_START = SECOND / 2;

interface Away {
  summary: AwaySummary | null;
  error: Error | null;
  dismiss: () => void;
  /** Ends the refusals. */
  comeBack: () => void;
}

/** Tells the backend when the owner is at the window, and holds what they have yet to read of their absence. */
export function useAwaySummary(isRefusing: boolean): Away {
  const [summary, setSummary] = useState<AwaySummary | null>(null);
  const [error, setError] = useState<Error | null>(null);
  const [told] = useState({ at: 0, hasOpened: false, turn: Promise.resolve() });

  /** One call at a time, so that an earlier answer never replaces a later one. */
  function ask(command: () => Promise<AwaySummary | null>, isBack: boolean): void {
    told.turn = told.turn
      .then(async () => {
        setSummary(await command());
        if (isBack) await ownerIsBack();
        setError(null);
      })
      // A look that fails is made again at the next touch, and the estate's faults have a banner of their own.
      .catch((cause: Error) => (isBack || summary ? setError(cause) : undefined));
  }

  const look = useEffectEvent((isTouch: boolean) => {
    if (Math.abs(Date.now() - told.at) < BETWEEN_LOOKS) return;
    const isOpening = !told.hasOpened;
    told.hasOpened = true;
    // Only a touch ends the refusals, so the next one must get through.
    if (isTouch || !isRefusing) told.at = Date.now();
    ask(() => ownerLooks(isOpening), isTouch && isRefusing);
  });

  useEffect(() => {
    if (isRefusing) told.at = 0;
  }, [isRefusing, told]);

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
    if (summary) ask(() => dismissAway(summary.until), false);
    else setError(null);
  }
  const comeBack = (): void => ask(() => ownerLooks(false), true);
  return { summary, error, dismiss, comeBack };
}
