import { queryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { type Crossing, commands, type Handoff, type HandoffSummary, type MoveTarget } from "../bindings";
import { hostOf, idOn } from "./hosts";
import { action, unwrap } from "./refusal";

export const HANDOFFS = queryOptions({
  queryKey: ["handoffs"],
  queryFn: () => unwrap(commands.handoffs()),
  meta: { topics: ["handoffs"] },
});

/** The host at the other end, or null for this machine. */
export function otherEnd({ host }: Crossing): string | null {
  return host === "owners-machine" ? null : host;
}

/** For the successor's end of a handoff across hosts, the id of the source's end. */
export function sourceEnd({ crossing }: Pick<Handoff, "crossing">): string | undefined {
  return crossing?.is_arrival ? idOn(otherEnd(crossing), crossing.sent_as) : undefined;
}

/** For the source's end, the id of the successor's. */
export function successorEnd({ crossing }: Pick<Handoff, "crossing">): string | undefined {
  return crossing && !crossing.is_arrival ? idOn(otherEnd(crossing), crossing.ticket) : undefined;
}

/** Both hosts list a handoff that crosses between them. It shows as its source's, with the other's successor. */
function joined(all: HandoffSummary[]): HandoffSummary[] {
  const byId = new Map(all.map((it) => [it.id, it]));
  const shown = all.filter((it) => !byId.has(sourceEnd(it) ?? ""));
  const whole = shown.map((it) => {
    const successor = byId.get(successorEnd(it) ?? "")?.successor;
    return successor ? { ...it, successor } : it;
  });
  return whole.some(({ id }) => hostOf(id))
    ? whole.toSorted((a, b) => Date.parse(b.steps.drafted) - Date.parse(a.steps.drafted))
    : whole;
}

export function useHandoffs(): UseQueryResult<HandoffSummary[]> {
  return useQuery({ ...HANDOFFS, select: joined });
}

/** Each other host, as a place for this project's work to go. */
export function useDestinations(project: string): MoveTarget[] {
  const { data } = useQuery({
    queryKey: ["move destinations", project],
    queryFn: () => unwrap(commands.moveDestinations(project)),
    meta: { topics: ["hosts", "projects"] },
  });
  return data ?? [];
}

export const handoffKey = (id: string): string[] => ["handoff", id];

export function useHandoff(id: string): UseQueryResult<Handoff> {
  return useQuery({
    queryKey: handoffKey(id),
    queryFn: () => unwrap(commands.handoff(id)),
    // An editor must never start from a copy that went out of date while it was closed.
    gcTime: 0,
    meta: { topics: ["handoffs"] },
  });
}

export const draftHandoff = action(commands.draftHandoff);
