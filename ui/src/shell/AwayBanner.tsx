import { Moon } from "lucide-react";
import { type ReactElement, useEffect, useState } from "react";
import { commands } from "../bindings";
import { Button } from "../design/Button";
import { Failure } from "../design/Failure";
import { Notice } from "../design/Notice";
import { useCommand } from "../estate/useCommand";
import { useNavigation } from "./place";

const SIGNS_OF_LIFE = ["pointermove", "pointerdown", "keydown"] as const;

/** Says that requests are being denied in the owner's absence, and tells the backend when they return. */
export function AwayBanner({ away }: { away: boolean }): ReactElement | null {
  const { place, go } = useNavigation();
  const { mutate: announceReturn, error, reset } = useCommand(commands.ownerIsBack);
  // The first touch of the mouse ends the absence, so the banner must outlast it in order to be read.
  const [unread, setUnread] = useState(false);

  useEffect(() => {
    if (!away) return;
    setUnread(true);
    const listening = new AbortController();
    function onInput(event: Event): void {
      // WebKit sends a move of no distance when the page changes under a resting pointer.
      const resting =
        event instanceof PointerEvent && event.type === "pointermove" && !event.movementX && !event.movementY;
      if (!event.isTrusted || resting) return;
      listening.abort();
      announceReturn();
    }
    for (const type of SIGNS_OF_LIFE)
      window.addEventListener(type, onInput, { signal: listening.signal, capture: true });
    return () => listening.abort();
  }, [away, announceReturn]);

  if (!away && !unread) return null;
  function dismiss(): void {
    reset();
    if (away) announceReturn();
    setUnread(false);
  }
  const actions = (
    <>
      {place.screen !== "Inbox" && (
        <Button variant="quiet" onClick={() => go({ screen: "Inbox" })}>
          Open Inbox
        </Button>
      )}
      <Button onClick={dismiss}>{away ? "I’m back" : "Got it"}</Button>
    </>
  );
  return (
    <>
      <Notice tone="attention" icon={Moon} actions={actions}>
        <strong>{away ? "You seem to be away." : "Welcome back."}</strong>{" "}
        {away
          ? "A request went unanswered, so new ones are denied at once and kept in the Inbox."
          : "Requests made while you were away were denied for the time being, and kept in the Inbox."}
      </Notice>
      <Failure error={error} />
    </>
  );
}
