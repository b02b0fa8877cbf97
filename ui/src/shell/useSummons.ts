import { useEffect } from "react";
import { commands, type Destination, events } from "../bindings";
import { unwrap } from "../estate/refusal";
import type { Navigation, Place } from "./place";

/** Goes where a clicked notification or the tray's menu leads, even if that click is what opened the window. */
export function useSummons(go: Navigation["go"]): void {
  useEffect(() => {
    async function follow(): Promise<void> {
      const destination = await unwrap(commands.takeDestination());
      if (destination) go({ dialog: null, ...placeOf(destination) });
    }
    const listening = events.summoned.listen(follow);
    listening.then(follow);
    return () => void listening.then((stop) => stop());
  }, [go]);
}

function placeOf(destination: Destination): Partial<Place> {
  switch (destination.to) {
    case "inbox":
      return { screen: "Inbox" };
    case "card":
      return { screen: "Inbox", intent: [`card ${destination.id}`] };
    case "session":
      return { screen: "Sessions", project: null, session: destination.id };
    case "tasks":
      return { screen: "Tasks", project: null };
  }
}
