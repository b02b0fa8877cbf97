import { Ban, Check, CheckCheck, Clock, Lock } from "lucide-react";
import type { Delivery, Message } from "../../bindings";
import type { Wording } from "../../design/look";

const STATES: Record<Delivery, Wording> = {
  QUEUED: {
    label: "Not delivered yet",
    meaning: "It arrives at the session’s next step. An idle session is woken, if it can be.",
    icon: Clock,
    tone: "neutral",
  },
  DELIVERED: {
    label: "Delivered",
    meaning: "It was handed over. The session has not acknowledged it.",
    icon: Check,
    tone: "accent",
  },
  ACKNOWLEDGED: {
    label: "Acknowledged",
    meaning: "The recipient says that it has read it.",
    icon: CheckCheck,
    tone: "good",
  },
  UNDELIVERABLE: { label: "Can’t be delivered", meaning: "It will never arrive.", icon: Ban, tone: "danger" },
};

export function stateOf({ state, is_held, to }: Message): Wording {
  const inInbox = { icon: Lock, tone: "attention", meaning: "It waits in your Inbox." } as const;
  if (is_held) return { ...inInbox, label: "Held for your approval" };
  if (to !== null || state === "UNDELIVERABLE") return STATES[state];
  return state === "QUEUED"
    ? { ...inInbox, icon: Clock, label: "In your Inbox" }
    : { ...STATES[state], label: "Read by you", meaning: "You answered or declined it." };
}
