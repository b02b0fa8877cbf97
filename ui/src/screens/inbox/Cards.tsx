import { CheckCheck } from "lucide-react";
import { type ReactElement, useEffect, useRef, useState } from "react";
import type { Approval, Inbox } from "../../bindings";
import { EmptyState } from "../../design/EmptyState";
import { ApprovalCard } from "./ApprovalCard";
import { keepPlaces } from "./places";

/** `hasMore` says that something below waits for the owner, so that no cards does not mean nothing to decide. */
export function Cards({ inbox, hasMore }: { inbox: Inbox; hasMore?: boolean }): ReactElement {
  const [holding, setHolding] = useState(false);
  const [shown, setShown] = useState(() => ({ inbox, holding, cards: keepPlaces([], inbox, holding) }));
  if (shown.inbox !== inbox || shown.holding !== holding) {
    setShown({ inbox, holding, cards: keepPlaces(shown.cards, inbox, holding) });
  }
  const open = new Set(inbox.open.map(({ id }) => id));

  // No leave is reported if the button under the pointer has gone, as a pressed one does.
  const section = useRef<HTMLElement>(null);
  useEffect(() => {
    const release = ({ target }: PointerEvent): void => {
      if (!section.current?.contains(target as Node)) setHolding(false);
    };
    document.addEventListener("pointerover", release);
    return () => document.removeEventListener("pointerover", release);
  }, []);

  return (
    <section
      ref={section}
      className="cards"
      aria-label="Requests"
      onPointerEnter={() => setHolding(true)}
      onPointerMove={() => setHolding(true)}
      onPointerLeave={() => setHolding(false)}
    >
      {shown.cards.map((approval) => (
        <ApprovalCard
          key={approval.id}
          approval={open.has(approval.id) ? approval : settled(approval)}
          open={open.has(approval.id)}
        />
      ))}
      {shown.cards.length === 0 && !hasMore && (
        <EmptyState icon={CheckCheck} title="Nothing to decide">
          <p>
            When a session tries something that can’t be taken back, such as a force push, it waits here for
            your answer.
          </p>
        </EmptyState>
      )}
    </section>
  );
}

/** A prompt that was answered in its terminal has no history, so its card is the last one seen. */
function settled(approval: Approval): Approval {
  return approval.state === "WAITING" ? { ...approval, state: "WITHDRAWN" } : approval;
}
