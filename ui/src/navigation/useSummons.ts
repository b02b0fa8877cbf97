import { useEffect } from "react";
import type { Destination } from "../bindings";
import { onSummons } from "../estate/desktop";
import type { Navigation, Place } from "./place";

/** Goes where a clicked notification or the tray's menu leads. */
export function useSummons(go: Navigation["go"]): void {
  useEffect(() => onSummons((destination) => go({ dialog: null, ...placeOf(destination) })), [go]);
}

function placeOf(destination: Destination): Partial<Place> {
  switch (destination.to) {
    case "inbox":
      return { screen: "Inbox" };
    case "card":
      return { screen: "Inbox", intent: [`card ${destination.id}`] };
    case "session":
      return { screen: "Sessions", session: destination.id };
    case "tasks":
      return { screen: "Tasks", project: null };
  }
}
