import { Ban, Check, Clock } from "lucide-react";
import type { ReactElement } from "react";
import type { Delivery, OwnerReply } from "../../../bindings";
import { Button } from "../../../design/Button";
import type { Look } from "../../../design/look";
import { Mark } from "../../../design/Mark";
import { Marked } from "../../../design/Marked";
import { Prose } from "../../../design/Prose";

const DELIVERED: Look = { label: "Delivered", icon: Check, tone: "good" };
const STATES: Record<Delivery, Look> = {
  QUEUED: { label: "Queued", icon: Clock, tone: "neutral" },
  DELIVERED,
  ACKNOWLEDGED: DELIVERED,
  UNDELIVERABLE: { label: "Never delivered", icon: Ban, tone: "danger" },
};

/** Enough to tell replies apart. */
const SHOWN = 400;

interface PendingProps {
  replies: OwnerReply[];
  isBusy: boolean;
  onTakeBack: (reply: OwnerReply) => void;
}

/** The owner's replies that are not in the conversation yet. */
export function Pending({ replies, isBusy, onTakeBack }: PendingProps): ReactElement | null {
  if (replies.length === 0) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
    <ul className="pending" aria-label="Replies not delivered" aria-live="polite" tabIndex={0}>
      {replies.map((reply) => (
        <li key={reply.id} data-state={reply.state}>
          <div className="pending-line">
            <Mark look={STATES[reply.state]} />
            {(reply.can_be_withdrawn || reply.state === "UNDELIVERABLE") && (
              <Button
                variant="quiet"
                disabledBecause={isBusy && "One moment"}
                // The second half of a double click would land on the next reply, which moves up.
                onClick={(event) => event.detail < 2 && onTakeBack(reply)}
              >
                {reply.state === "UNDELIVERABLE" ? "Put back in the box" : "Take back"}
              </Button>
            )}
          </div>
          <p className="pending-text">
            <Marked text={reply.text.slice(0, SHOWN)} />
          </p>
          {reply.why && (
            <p className="pending-why faint">
              <Prose text={reply.why} />
            </p>
          )}
        </li>
      ))}
    </ul>
  );
}
