import type { Approval } from "../../bindings";

type Card = Pick<Approval, "id" | "state" | "asked_at"> & Partial<Pick<Approval, "deadline">>;

/**
 * The cards to show next. Those on screen keep their order and newcomers go last. While `holding`, a card that has
 * been settled keeps its place too, or the next card's Approve would slide under the pointer.
 */
export function keepPlaces<C extends Card>(
  shown: readonly C[],
  inbox: { open: C[]; history: C[] },
  holding: boolean,
): C[] {
  const latest = new Map(
    [...(holding ? [...shown, ...inbox.history] : []), ...inbox.open].map((card) => [card.id, card]),
  );
  const known = new Set(shown.map(({ id }) => id));
  const newcomers = inbox.open.filter(({ id }) => !known.has(id)).sort(mostPressingFirst);
  return [...shown.flatMap(({ id }) => latest.get(id) ?? []), ...newcomers];
}

function mostPressingFirst(a: Card, b: Card): number {
  const isTicking = ({ state, deadline }: Card): boolean => state === "WAITING" && Boolean(deadline);
  return (
    Number(isTicking(b)) - Number(isTicking(a)) ||
    Number(b.state === "WAITING") - Number(a.state === "WAITING") ||
    Date.parse(a.asked_at) - Date.parse(b.asked_at)
  );
}
