import { queryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { type Approval, commands, type Inbox } from "../bindings";
import { action, unwrap } from "./refusal";

export const INBOX = queryOptions({
  queryKey: ["inbox"],
  queryFn: () => unwrap(commands.inbox()),
  meta: { topics: ["approvals"] },
});

export function useInbox(): UseQueryResult<Inbox> {
  return useQuery(INBOX);
}

export function declineRequest(id: string, digest: string, words: string | null = null): Promise<Approval> {
  return decideRequest(id, digest, { approve: false, words });
}

export const decideRequest = action(commands.decide);
export const answerQuestion = action(commands.answerQuestion);
export const resolveCollision = action(commands.resolveCollision);
export const undoRequest = action(commands.undo);
