import { History } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { CheckoutOf } from "../../bindings";
import { Button } from "../../design/Button";
import { Reading } from "../../design/Reading";
import { hostOf, idOn, ownId } from "../../estate/hosts";
import { Timeline } from "./Timeline";

interface TimelineButtonProps {
  project: string;
  of: CheckoutOf;
  checkout: string;
  name: string;
}

/** Opens a checkout's timeline, with no session to go through. */
export function TimelineButton({ name, ...timeline }: TimelineButtonProps): ReactElement {
  const [isOpen, setOpen] = useState(false);
  const title = `Timeline of ${name}`;
  return (
    <>
      <Button
        variant="quiet"
        icon={History}
        aria-label={title}
        data-press={`timeline ${idOn(hostOf(timeline.project), ownId(timeline.of.id))}`}
        onClick={() => setOpen(true)}
      >
        Timeline
      </Button>
      {isOpen && (
        <Reading title={title} onClose={() => setOpen(false)}>
          <Timeline {...timeline} />
        </Reading>
      )}
    </>
  );
}
