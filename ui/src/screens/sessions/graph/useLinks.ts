import { useMemo } from "react";
import type { Session } from "../../../bindings";
import { useHandoffs } from "../../../estate/handoffs";
import { useInbox } from "../../../estate/inbox";
import { useOverlaps, useSentMessages } from "../../../estate/peers";
import { useTasks } from "../../../estate/tasks";
import { collisions, conversations, delegations, type Link, overlapping, successions } from "./links";

/** The links between sessions, those that matter most to the layout first. Undefined until all have been asked for. */
export function useLinks(sessions: Session[], selected: string | null): Link[] | undefined {
  const queries = [useTasks(), useHandoffs(), useInbox(), useSentMessages(), useOverlaps()] as const;
  const [{ data: tasks }, { data: handoffs }, { data: inbox }, { data: messages }, { data: overlaps }] =
    queries;
  const links = useMemo(
    () => [
      ...delegations(tasks ?? []),
      ...successions(sessions, handoffs ?? []),
      ...collisions(inbox?.open ?? []),
      ...conversations(messages ?? []),
      ...overlapping(overlaps ?? [], selected),
    ],
    [sessions, tasks, handoffs, inbox, messages, overlaps, selected],
  );
  return queries.every(({ isFetched }) => isFetched) ? links : undefined;
}
